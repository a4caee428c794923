"""The record: which data, spec, code and versions gave the numbers."""

from typing import Literal, NotRequired

from typing_extensions import TypedDict


class InputRecord(TypedDict):
    """A file or table that was read, with how it was understood. A model's file has no `rows`."""

    name: str
    role: str
    rows: int | None
    encoding: NotRequired[str]
    separator: NotRequired[str]
    sheet: NotRequired[str]
    sha256: str
    in_memory: NotRequired[bool]


class ModelRecord(TypedDict):
    """Where a model's predictions came from. The error bounds are those of the score grid that Dask uses."""

    source: Literal["saved predictions", "fitted", "trained"]
    estimator: NotRequired[str]
    params: NotRequired[dict[str, object] | str]
    preprocess: NotRequired[list[object]]
    resample: NotRequired[str | None]
    features: NotRequired[list[str]]
    saved_with: NotRequired[str]
    partitions: NotRequired[int]
    ranking_error_bound: NotRequired[float]
    slice_ranking_error_bound: NotRequired[float]


class Seeds(TypedDict):
    """The seeds of the estimators, of the split and of the folds."""

    models: int
    split: int
    folds: int


class GitState(TypedDict):
    """The commit of the spec's folder, and whether tracked files had changes."""

    commit: str
    dirty: bool


class Provenance(TypedDict):
    """`spec` is the spec with its defaults written out; `rows_dropped` is by reason, and `class_counts` by part."""

    created: str
    spec: dict[str, object]
    inputs: list[InputRecord]
    test_labels_sha256: str
    rows_dropped: dict[str, int]
    class_counts: dict[str, dict[str, int]]
    seeds: Seeds
    models: dict[str, ModelRecord]
    versions: dict[str, str]
    git: GitState | None
