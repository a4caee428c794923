"""Get a fitted model's predictions, and cross-validate a clone of it when asked."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from reportgen.core.folds import FoldScorer
from reportgen.core.output import Output
from reportgen.core.prediction import Prediction
from reportgen.errors import InputError, listed
from reportgen.findings import Finding, note, warning
from reportgen.inputs.features import feature_frame
from reportgen.inputs.table import Table
from reportgen.models import categories, fitting, onnx_model, preprocess, search
from reportgen.models.description import final_name, libraries, plain
from reportgen.models.fitting import ClassMap, FitError
from reportgen.models.runner import Planned, Runner, score_kind
from reportgen.models.saved import Saved
from reportgen.results.provenance import ModelRecord

_TYPES_REMEDY = (
    "Check the features' types. Dates and other special types survive in Parquet or a DataFrame, not in text."
)


def plan(runner: Runner, name: str, saved: Saved, columns: list[str] | None) -> Planned:
    """Check all that can be checked, and return the long part.

    `columns` are the data's names for the features that it insists on."""
    spec, at, model = runner.loaded.spec, runner.loaded.model_at(name, "file"), saved.model
    findings: list[Finding] = []
    frame = _frame(runner, findings, name, saved, columns or runner.default_features)
    features = _as_fitted(runner, findings, name, saved, frame)
    classes = saved.classes(runner.dataset.classes, spec.classes is not None, at)
    is_onnx = isinstance(model, onnx_model.OnnxModel)
    has_training = "train" in runner.parts and hasattr(model, "get_params")
    needs_folds = spec.named_models[name].rule is not None and "validation" not in runner.parts
    refits = has_training and (spec.cross_validation is not None or needs_folds)
    if spec.cross_validation and not refits and len(spec.named_models) == 1:
        raise InputError(
            f"{runner.loaded.at('cross_validation')}: to be cross-validated, a saved model must be a scikit-learn "
            "one and have training rows, as in `data: {train: FILE, test: FILE}`."
        )

    def run(scorer: FoldScorer) -> Prediction:
        try:
            outputs = (
                _ask_onnx(runner, model, features, classes)
                if is_onnx
                else runner.predict(lambda rows: fitting.answers(model, rows, classes), features)
            )
        except FitError as error:
            version = f" It was saved with {saved.saved_with}." if saved.saved_with else ""
            raise InputError(f"{at}: the model cannot predict: {error}.{version} {_TYPES_REMEDY}") from None
        folded = None
        if refits:
            tried = [search.Candidate({}, [], _refittable(runner, name, model))]
            folded = runner.cross_validate(name, runner.searcher(name, features, tried), tried, scorer)
        by_suffix = {".onnx": {"onnxruntime"}, ".skops": {"skops"}}.get(saved.file.suffix if saved.file else "", set())
        record = _saved_record(findings, name, saved, list(frame))
        return Prediction(outputs, record, None, frame, folded, None, frozenset(libraries(model) | by_suffix), findings)

    return Planned(None if is_onnx else score_kind(model), not is_onnx, refits, run)


def _frame(runner: Runner, findings: list[Finding], name: str, saved: Saved, columns: list[str]) -> pd.DataFrame:
    """The features, under the model's own names."""
    names = saved.feature_names or columns
    known = categories.known_categories(saved.model, names)
    found = {own: _feature(runner.table, column, known.get(own)) for own, column in zip(names, columns, strict=True)}
    frame = runner.in_use(pd.DataFrame(found))
    findings += [replace(finding, model=name) for finding in categories.unseen_finding(frame, known)]
    return frame


def _feature(table: Table, name: str, known: categories.Known | None) -> pd.Series:
    """A DataFrame's column stays as it is; a file's takes the model's categories."""
    from_file = not all(sheet.originals for sheet in table.sheets)
    cells = table.labels(name, table.rows) if known and from_file else None
    if known and cells and known.settles(cells):
        column = known.column(cells)
    else:
        column = feature_frame(table, [name], as_pandas_reads=True)[name]
    if known is None or not known.is_direct or column.dtype == "category":
        return column
    is_doubtful = cells and column.dtype.kind in "if" and any(map(categories.is_padded, cells.values))
    if known.values is None and (known.is_native or is_doubtful):
        raise InputError(
            f"{table.column_at(name)}: the model does not keep the names of these categories, so they cannot be "
            "matched to the file's. Give the data as Parquet or a DataFrame, with the types that it was fitted on."
        )
    return column.astype("category") if known.is_native else column


def _refittable(runner: Runner, name: str, model: Any) -> Any:
    from sklearn.base import clone

    try:
        with fitting.their_code():
            return runner.factory(name).seeded(clone(model))
    except FitError as error:
        raise InputError(
            f"{runner.loaded.model_at(name)}: the model cannot be cloned to be refitted: {error}."
        ) from None


def _ask_onnx(runner: Runner, model: onnx_model.OnnxModel, features: Any, classes: ClassMap) -> dict[str, Output]:
    rows = np.arange(len(features))
    with fitting.their_code():
        answers = onnx_model.Answers(model.classes_, fitting.in_batches(model.run, features, rows))
    return runner.predict(lambda some: fitting.answers(answers, some, classes), rows)


def _as_fitted(runner: Runner, findings: list[Finding], name: str, saved: Saved, frame: pd.DataFrame) -> Any:
    at, model, chosen = runner.loaded.model_at(name, "file"), saved.model, runner.loaded.spec.features
    features = preprocess.as_given(frame, model, at)
    if saved.feature_names or features.ndim == 1:
        return features
    if (expected := saved.feature_count or frame.shape[1]) != frame.shape[1]:
        raise InputError(
            f"{at}: the model takes {expected} unnamed features, but there are {frame.shape[1]}: {listed(frame)}. "
            "List them under `features`, in the order that it was fitted on."
        )
    if frame.shape[1] > 1 and not (chosen and chosen.include):
        text = (
            "The model does not name its features, so they were passed in the file's order. If it was fitted on "
            "another order, the results are wrong; listing them under `features` settles it."
        )
        findings.append(note("features_by_position", text, name))
    return features if isinstance(model, onnx_model.OnnxModel) else features.to_numpy()


def _saved_record(findings: list[Finding], name: str, saved: Saved, features: list[str]) -> ModelRecord:
    record: ModelRecord = {"source": "fitted", "estimator": final_name(saved.model), "features": features}
    if hasattr(saved.model, "get_params"):
        record["params"] = plain(saved.model.get_params(deep=False))
    if saved.saved_with:
        record["saved_with"] = saved.saved_with
        text = (
            f"The model was saved with {saved.saved_with} and run with another version, which can change its "
            "predictions. Evaluate it under the version that it will run with."
        )
        findings.append(warning("version_mismatch", text, name))
    return record
