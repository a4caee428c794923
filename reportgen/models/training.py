"""Train an estimator: cross-validate its grid, refit the best candidate, and predict."""

import re
from typing import Any

import numpy as np

from reportgen.core.folds import FoldScorer
from reportgen.core.prediction import Prediction
from reportgen.errors import InputError
from reportgen.findings import Finding, note, warning
from reportgen.models import fitting, preprocess, search
from reportgen.models.description import final_name, libraries, plain
from reportgen.models.fitting import FitError
from reportgen.models.runner import Planned, Runner, score_kind
from reportgen.results.provenance import ModelRecord
from reportgen.wording import counted, joined, named


def plan(runner: Runner, name: str) -> Planned:
    """Check all that can be checked, and return the long part."""
    model, factory = runner.loaded.spec.named_models[name], runner.factory(name)
    estimator = factory.make(model.estimator, model.params)
    _require_classifier(estimator, factory.at)
    prepared = preprocess.prepare(runner.default_frame, model.preprocess, estimator, runner.parts["train"], factory)
    tried = search.candidates(model.grid, prepared.steps, estimator, factory)
    findings = []
    runs = runner.searcher(name, prepared.features, tried)
    if prepared.left_out:
        reasons = joined([f"{named(column)} ({why})" for column, why in prepared.left_out.items()])
        text = f"Not used as features: {reasons}. Turn them into numbers or categories to use them."
        text += " Free text needs `preprocess: [TfidfVectorizer]`." * (
            "nearly unique per row" in prepared.left_out.values()
        )
        findings.append(note("feature_left_out", text))
    return Planned(
        score_kind(tried[0].estimator),
        True,
        True,
        lambda scorer: _train(runner, name, runs, tried, scorer, prepared, findings),
    )


def _require_classifier(estimator: Any, at: str) -> None:
    from sklearn.base import is_classifier, is_regressor

    name = type(estimator).__name__
    try:
        if not hasattr(estimator, "__sklearn_tags__") or is_classifier(estimator):
            return
    except (AttributeError, TypeError, ValueError):  # a wrapper answers by asking what it wraps
        raise InputError(
            f"{at}: {name} lacks the estimators that it wraps. Write each in `params` as {{estimator: NAME}}."
        ) from None
    kind = "a regression model, not a classifier" if is_regressor(estimator) else "not a classifier"
    raise InputError(f"{at}: {name} is {kind}. Name one, such as LogisticRegression.")


def _train(
    runner: Runner,
    name: str,
    runs: search.Search,
    tried: list[search.Candidate],
    scorer: FoldScorer,
    prepared: preprocess.Prepared,
    findings: list[Finding],
) -> Prediction:
    folded = runner.cross_validate(name, runs, tried, scorer)
    best = tried[folded.chosen]
    try:
        with search.thread_limit(best.estimator, only="blas"):
            training = runs.training(runner.parts["train"], best.steps)
            model, classes, converged = fitting.fit(best.estimator, training, runs.classes, runs.places)
            outputs = runner.predict(
                lambda rows: fitting.answers(model, training.transform(rows), classes), runs.features
            )
    except FitError as error:
        is_raw = not prepared.is_automatic and re.search("string|NaN", str(error))
        remedy = (
            "Start `preprocess` with `auto`, which encodes text and fills blanks." if is_raw else "Check its `params`."
        )
        raise InputError(f"{runner.factory(name).at}: {final_name(best.estimator)} failed: {error}. {remedy}") from None
    findings = findings + _report_convergence(name, converged, runs.unconverged, folded.chosen)
    record: ModelRecord = {
        "source": "trained",
        "estimator": final_name(best.estimator),
        "params": plain(best.estimator.get_params(deep=False)),
        "preprocess": ["auto"] * prepared.is_automatic + plain(best.steps[prepared.is_automatic :]),
        "resample": runs.resample,
        "features": prepared.used,
    }
    return Prediction(
        outputs,
        record,
        None,
        runner.default_frame[prepared.used],
        folded,
        _resampled(runner, training, runs) if runs.resample else None,
        frozenset(libraries([best.estimator, *best.steps])),
        findings,
    )


def _resampled(runner: Runner, training: fitting.Training, runs: search.Search) -> dict[str, float]:
    weights = training.unit_weights if runs.resample == "weight" else None
    sizes = np.bincount(runs.classes.codes[training.labels], weights, runs.classes.count)
    return dict(zip(runner.dataset.classes.names, sizes.round(6).tolist(), strict=True))


def _report_convergence(name: str, converged: bool, unconverged: list[int], chosen: int) -> list[Finding]:
    if converged and not unconverged:
        return []
    which = f"{counted(len(unconverged), 'cross-validation fit')}" if converged else "The final fit"
    text = (
        f"{which} stopped before converging, so the scores may understate the model. Raise `max_iter`, or scale "
        "the features."
    )
    return [(note if converged and chosen not in unconverged else warning)("not_converged", text, name)]
