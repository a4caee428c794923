"""Whether each row's score and label equal those of the model's own library: python -m benchmarks.differential.

It runs a seeded, covering sample of estimators x ways to hand them over x label spellings x feature types x formats.
Every estimator meets every way that there is for it, and each way meets every mix of spelling, feature type and format
that its number of trials allows. For the boosters, it runs the whole product.
"""

import contextlib
import io
import itertools
import sys
import tempfile
import warnings
import zlib
from collections import Counter
from collections.abc import Iterator
from dataclasses import astuple, dataclass
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pandas as pd

from benchmarks.differential_models import (
    BOOSTERS,
    SEED,
    behind_auto,
    estimator_names,
    prepared,
    prepared_within,
    recipe_for,
)
from benchmarks.differential_tables import FEATURE_TYPES, FORMATS, NOMINAL_TYPES, SPELLINGS, Rows, Spelling, draw
from benchmarks.differential_ways import TRAINED, Answers, Handover, answers_of, hand_over, keeps_labels, ways_for
from benchmarks.timing import head, row
from reportgen import InputError, local
from reportgen.core.cases import RowsCase, Study
from reportgen.models.trust import Trust
from reportgen.planning import Options, make_plan
from reportgen.spec.load import load_spec
from reportgen.stats.sample import Array

TOLERANCE = 1e-6  # boosters and ONNX compute in 32 bits
_ROUNDS = 6  # trials of a scikit-learn estimator in each way
_QUICK_ROUNDS = 3
Verdict = Literal["equal", "different", "refused", "beyond the library"]
VERDICTS: tuple[Verdict, ...] = ("equal", "different", "refused", "beyond the library")


@dataclass(frozen=True)
class Trial:
    """One combination."""

    estimator: str
    way: str
    spelling: str
    feature_type: str
    format: str

    def __str__(self) -> str:
        return ", ".join(astuple(self))


@dataclass(frozen=True)
class Outcome:
    """How a trial ended. It is beyond the library if that cannot itself fit, save or run the model."""

    verdict: Verdict
    reason: str | None = None

    @property
    def is_fault(self) -> bool:
        """Whether reportgen fails to say what the library says."""
        return self.verdict in ("different", "refused")


def trials() -> list[Trial]:
    """Return the covering sample."""
    rng = np.random.default_rng(SEED)
    mixes = list(itertools.product(SPELLINGS, FEATURE_TYPES, FORMATS))
    mixes_by_way: dict[str, Iterator[list[str]]] = {}
    sample = []
    for estimator in estimator_names():
        for way in ways_for(estimator):
            if estimator in BOOSTERS:
                sample += [Trial(estimator, way, *mix) for mix in mixes]
            else:
                shuffled = mixes_by_way.setdefault(way, itertools.cycle(rng.permutation(mixes).tolist()))
                sample += [Trial(estimator, way, *mix) for mix in itertools.islice(shuffled, _ROUNDS)]
    return sample


def quick_trials() -> list[Trial]:
    """Return a part of the sample: a few trials of each scikit-learn estimator, and of each booster in each way."""
    rng = np.random.default_rng(SEED)
    groups: dict[tuple[str, ...], list[Trial]] = {}
    for trial in trials():
        is_booster = trial.estimator in BOOSTERS
        groups.setdefault((trial.estimator, trial.way) if is_booster else (trial.estimator,), []).append(trial)
    return [group[place] for group in groups.values() for place in rng.choice(len(group), _QUICK_ROUNDS, replace=False)]


def run(trial: Trial, folder: Path) -> Outcome:
    """Return how one trial ends. Its files are written into `folder`."""
    spelling = SPELLINGS[trial.spelling]
    rng = np.random.default_rng(zlib.crc32(str(trial).encode()))
    training, test = draw(rng, trial.feature_type, len(spelling.labels))
    hand = _to_train if trial.way == TRAINED else _fitted
    try:
        with warnings.catch_warnings(action="ignore"), contextlib.redirect_stdout(io.StringIO()):
            handover = hand(trial, training, test, folder)
    except Exception as error:  # no code of reportgen has run, and each library has errors of its own
        return Outcome("beyond the library", f"{type(error).__name__}: {error}")
    loaded = load_spec(_spec(trial, handover, training, test, folder))
    try:
        study = local.study(make_plan(loaded, Options(Trust(everything=trial.way != TRAINED), jobs=1)))
    except InputError as error:
        return Outcome("refused", str(error))
    return _compared(study, handover.expected, spelling)


def _fitted(trial: Trial, training: Rows, test: Rows, folder: Path) -> Handover:
    spelling = SPELLINGS[trial.spelling]
    is_encoded = spelling.is_encoded or not keeps_labels(trial.estimator, trial.way)
    labels = list(range(len(spelling.labels))) if is_encoded else list(spelling.labels)
    positive = None if spelling.positive is None else labels[spelling.labels.index(spelling.positive)]
    model = recipe_for(trial.estimator, trial.feature_type, positive).built()
    if trial.estimator not in BOOSTERS:
        prepare = prepared if trial.way == "model.onnx" else prepared_within  # the converter takes few such nests
        model = prepare(model, trial.feature_type)
    model.fit(_as_taken(trial, training.features), np.array(labels)[training.codes])
    handover = hand_over(model, trial.way, _as_taken(trial, test.features), folder)
    if labels != list(spelling.labels):
        handover.keys["labels"] = dict(enumerate(spelling.labels))
    return handover


def _to_train(trial: Trial, training: Rows, test: Rows, folder: Path) -> Handover:
    spelling = SPELLINGS[trial.spelling]
    recipe = recipe_for(trial.estimator, trial.feature_type, spelling.positive)
    if trial.estimator in BOOSTERS:
        model, steps = recipe.built(), []
    elif trial.feature_type in NOMINAL_TYPES:
        model, steps = behind_auto(recipe.built()), ["auto"]
    else:
        model = prepared(recipe.built(), trial.feature_type)
        steps = ["SimpleImputer"] if trial.feature_type == "blanks" else []

    both = pd.concat([training.features, test.features], ignore_index=True)
    if trial.format == "csv" and trial.feature_type in NOMINAL_TYPES:
        both = both.astype({"c": object})  # the file keeps no list of categories
        if trial.estimator in BOOSTERS:
            both = both.astype({"c": "category"})
    both = _as_taken(trial, both)
    labels = np.array(spelling.labels)[training.codes] if keeps_labels(trial.estimator, TRAINED) else training.codes
    model.fit(both[: len(labels)], labels)
    return Handover({**recipe.written(), "preprocess": steps}, answers_of(model, both[len(labels) :]), list(both))


def _as_taken(trial: Trial, features: pd.DataFrame) -> pd.DataFrame:
    """XGBoost and LightGBM take text only in pandas' category type."""
    needs_category = trial.feature_type == "codes" and trial.estimator in ("XGBClassifier", "LGBMClassifier")
    return features.astype({"c": "category"}) if needs_category else features


def _spec(trial: Trial, handover: Handover, training: Rows, test: Rows, folder: Path) -> dict[str, Any]:
    spelling = SPELLINGS[trial.spelling]

    def saved(part: str, rows: Rows) -> Path:
        path = folder / f"{part}.{trial.format}"
        getattr(rows.labelled(spelling), f"to_{trial.format}")(path, index=False)
        return path

    spec: dict[str, Any] = {"data": saved("test", test), "target": "y", "model": handover.keys, "seed": SEED}
    if spelling.positive is not None:
        spec["positive"] = spelling.positive
    if handover.features is not None:
        spec["features"] = handover.features
    if trial.way == TRAINED:
        spec |= {"data": {"train": saved("train", training), "test": spec["data"]}, "cross_validation": {"folds": 2}}
    if stated := _stated_type(trial):
        spec["read"] = {"types": {"c": stated}}
    return spec


def _stated_type(trial: Trial) -> str | None:
    """Return the type that the spec has to state for the feature `c`, if it needs one."""
    if trial.feature_type == "codes":
        # Only a model that keeps its categories can show that 01 is a code.
        is_hashed = trial.estimator == "CatBoostClassifier" and trial.format == "csv"
        return "text" if trial.way == TRAINED or is_hashed else None
    if trial.feature_type == "integer categories" and trial.way == TRAINED:
        return "category"  # else they are taken for numbers
    # Otherwise a model is trained on a stored category's values in sorted order, as it would be from CSV.
    trains_on_stored = trial.way == TRAINED and trial.estimator in BOOSTERS and trial.format == "parquet"
    return "category" if trains_on_stored and trial.feature_type in NOMINAL_TYPES else None


def _compared(study: Study, expected: Answers, spelling: Spelling) -> Outcome:
    (model,) = study.models
    assert isinstance(model.test, RowsCase)
    output = model.test.output
    codes = np.array([study.context.classes.code_of(str(label)) for label in spelling.labels])
    if wrong := np.count_nonzero(output.labels(model.decision.threshold) != codes[expected.places]):
        return Outcome("different", f"{wrong} labels differ")

    expected_kind = "probability" if expected.are_probabilities else "rank"
    if output.kind != (None if expected.scores is None else expected_kind):
        return Outcome("different", f"the scores are taken for {output.kind}")
    if output.scores is None:
        return Outcome("equal")
    scores = output.scores.values[codes] if spelling.positive is None else output.scores.values
    gap = np.abs(scores - _expected_scores(expected, spelling)).max()
    return Outcome("equal") if gap <= TOLERANCE else Outcome("different", f"scores differ by up to {gap:.2g}")


def _expected_scores(expected: Answers, spelling: Spelling) -> Array:
    """Return the scores of shape (classes, rows) or, of two classes, the positive one's chance or lead."""
    assert expected.scores is not None
    by_class = expected.scores.T
    if spelling.positive is None:
        return by_class
    positive = spelling.labels.index(spelling.positive)
    return by_class[positive] if expected.are_probabilities else by_class[positive] - by_class[1 - positive]


def main() -> int:
    """Print each fault, then the count of each verdict by way. Return 1 if there is a fault."""
    sample = trials()
    verdicts: dict[str, Counter[Verdict]] = {trial.way: Counter() for trial in sample}
    beyond: dict[str, set[str]] = {}
    faults = 0
    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore", category=FutureWarning):
        for trial in sample:
            outcome = run(trial, Path(folder))
            verdicts[trial.way][outcome.verdict] += 1
            if outcome.is_fault:
                faults += 1
                print(f"{outcome.verdict}: {trial}: {outcome.reason}", flush=True)
            elif outcome.verdict == "beyond the library":
                beyond.setdefault(trial.way, set()).add(trial.estimator)

    pairs = len({(trial.estimator, trial.way) for trial in sample})
    product = pairs * len(SPELLINGS) * len(FEATURE_TYPES) * len(FORMATS)
    print(f"\nA covering sample: {len(sample):,} of {product:,} combinations, {len(estimator_names())} estimators.\n")
    head("way", *VERDICTS, "which are")
    for way, counts in verdicts.items():
        row(way, *(counts[verdict] for verdict in VERDICTS), ", ".join(sorted(beyond.get(way, ()))))
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
