"""A program that trains with every allowed estimator under an audit hook, and prints what it saw as JSON."""

import importlib
import inspect
import json
import os
import pickle
import socket
import sys
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from imblearn.utils.testing import all_estimators as samplers
from sklearn.base import is_classifier
from sklearn.utils import all_estimators

import reportgen
from reportgen.models.estimators import Factory
from reportgen.models.trust import Trust

TREE = {"estimator": "DecisionTreeClassifier"}
LINEAR = {"estimator": "LogisticRegression"}
SCALER = {"estimator": "StandardScaler"}
CATBOOST = {"estimator": "CatBoostClassifier", "params": {"iterations": 2, "verbose": False}}
REQUIRED = {
    "estimator": LINEAR,
    "estimators": [["linear", LINEAR], ["boosted", CATBOOST]],
    "steps": [["scale", SCALER], ["boosted", CATBOOST]],
    "transformers": [["scale", SCALER, [0, 1]]],
    "transformer_list": [["scale", SCALER]],
    "param_grid": {"C": [1]},
    "param_distributions": {"C": [1]},
    "categorical_features": [0],
    "dictionary": [[1, 0, 0], [0, 1, 0]],
}
QUICK = {"n_estimators": 2, "iterations": 2, "max_iter": 5, "cv": 2, "n_components": 1, "Cs": 2, "radius": 9}
WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT
events = []


def record(event, arguments):
    writes = event == "open" and arguments[2] & WRITING
    if writes or event in ("pickle.find_class", "os.mkdir") or event.startswith("socket."):
        events.append(event)


def classes():
    """Every estimator class that the five libraries offer, by its public name."""
    boosters = [
        member
        for library in ("xgboost", "lightgbm", "catboost")
        for member in inspect.getmembers(importlib.import_module(library), inspect.isclass)
        if hasattr(member[1], "fit")
    ]
    kinds = [kind for _, kind in all_estimators() + samplers() + boosters]
    return {f"{kind.__module__.partition('._')[0]}.{kind.__name__}": kind for kind in kinds}


def is_required(parameter):
    return parameter.default is parameter.empty or (parameter.name == "estimator" and parameter.default is None)


def small_params(kind):
    parameters = inspect.signature(kind).parameters
    required = {key: REQUIRED[key] for key, item in parameters.items() if key in REQUIRED and is_required(item)}
    if kind.__module__.startswith("catboost"):
        return CATBOOST["params"]
    return required | {key: value for key, value in QUICK.items() if key in parameters}


def build(name, kind, table):
    """As the classifier if it can be one, else as a step before one."""
    params = small_params(kind)
    estimator = Factory(Trust(), 0, "spec").make(name, params)
    if is_classifier(estimator):
        model = {"estimator": name, "params": params, "preprocess": "none"}
    else:
        model = TREE | {"preprocess": [{name: params}]}
    data = table
    spec = {"target": "y", "model": model, "cross_validation": {"folds": 2}}
    if hasattr(estimator, "build_analyzer"):
        data = table[["y"]].assign(text=np.where(table["a"] > 1, "high value", "low value"))
    reportgen.build(spec | {"data": data}, jobs=1)  # a worker would be out of the hook's sight


def misbehave():
    pickle.loads(pickle.dumps(Path()))
    socket.socket().close()
    Path("written").write_text("")
    Path("written").unlink()


def main():
    warnings.simplefilter("ignore")
    table = pd.DataFrame(np.random.default_rng(0).integers(0, 4, (60, 3)), columns=list("abc")).assign(y=[0, 0, 1] * 20)
    kinds = classes()
    build("GaussianNB", kinds["sklearn.naive_bayes.GaussianNB"], table)  # imports may write caches of their own
    sys.addaudithook(record)
    built, seen = [], {}
    for name, kind in kinds.items():
        try:
            build(name, kind, table)
            built.append(kind.__name__)
        except reportgen.InputError:
            pass  # a regressor, or a step that these features do not suit; it is watched all the same
        if traces := events + [path.name for path in Path().iterdir()]:
            seen[name] = traces
        events.clear()
    misbehave()
    print(json.dumps({"built": built, "seen": seen, "control": events}))


if __name__ == "__main__":
    main()
