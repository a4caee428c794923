"""Which rows train, validate and test: the rows that scikit-learn's splitters give for the seed."""

import math
from dataclasses import dataclass

import numpy as np

from reportgen.core.arrays import RowIndex
from reportgen.errors import InputError, listed, quoted
from reportgen.inputs.dataset import Dataset
from reportgen.spec.data import PARTS, Part
from reportgen.spec.load import LoadedSpec
from reportgen.spec.schema import Spec
from reportgen.stats.sample import Array

DEFAULT_TEST_SHARE = 0.2
STRADDLING = "a group that continues into later, held-out rows"

_Parts = dict[Part, Array]


@dataclass(frozen=True)
class Split:
    """The dataset's rows in each part that has any, and the number left out by the reason."""

    parts: dict[Part, RowIndex]
    dropped: dict[str, int]
    trains: bool  # whether a model is trained on it


@dataclass(frozen=True)
class _Cut:
    kept: Array
    held_out: Array


def needs_single_rows(spec: Spec) -> bool:
    """Return whether rows may be split or fitted on, so that one with a `count` must become that many."""
    split = spec.split_or_default
    runs_models = not all(model.has_columns for model in spec.named_models.values())
    may_refit = runs_models and (spec.cross_validation or len(spec.sources) > 1)
    return bool(may_refit or split.test or split.validation)


def split_seed(spec: Spec) -> int:
    """Return the seed of the split: its own, or else the spec's."""
    return spec.seed if spec.split_or_default.seed is None else spec.split_or_default.seed


def strata(dataset: Dataset) -> Array:
    """Return class codes in the labels' sorted order, which is what a user's own script would split and fit on."""
    return np.argsort(dataset.classes.sorted_codes)[dataset.truth.actual]


def in_time_order(dataset: Dataset, rows: Array) -> Array:
    """Return these rows from the earliest to the latest."""
    assert dataset.time is not None
    return rows[np.argsort(dataset.time[rows], kind="stable")]


def strictly_before(dataset: Dataset, earlier: Array, later: Array) -> Array:
    """Return the earlier rows that share neither their moment nor their group with a later one."""
    time, group = dataset.time, dataset.truth.units.group
    assert time is not None
    earlier = earlier[time[earlier] < time[later].min()]
    return earlier if group is None else earlier[~np.isin(group[earlier], group[later])]


def split_rows(loaded: LoadedSpec, dataset: Dataset, trains: bool) -> Split:
    """Return the rows that train, validate and test."""
    settings = loaded.spec.split_or_default
    if dataset.part is not None:
        parts = _named_parts(loaded, dataset, trains)
    elif trains or settings.test or settings.validation:
        parts = _parts_by_share(loaded, dataset, trains)
    elif settings.order_by:
        raise InputError(f"{loaded.at('split')}: say how many of the latest rows to test on: `test: 0.2`.")
    else:
        return Split({"test": slice(None)}, {}, trains)

    filled: dict[Part, RowIndex] = {part: parts[part] for part in PARTS if len(parts.get(part, ()))}
    for part in ("test", "train") if trains else ("test",):
        if part not in filled:
            raise InputError(f"{loaded.at('split' if loaded.spec.split else 'data')}: there are no {part} rows.")
    straddling = len(dataset) - sum(map(len, parts.values()))  # only a cut in time leaves rows in no part
    return Split(filled, {STRADDLING: straddling} if straddling else {}, trains)


def _named_parts(loaded: LoadedSpec, dataset: Dataset, trains: bool) -> _Parts:
    """Return the parts that the data names. A `validation` share is of the rows that it is cut from."""
    parts = {part: np.flatnonzero(dataset.part == code) for code, part in enumerate(PARTS)}
    if trains or any(model.rule for model in loaded.spec.named_models.values()):
        _refuse_shared_groups(loaded, dataset, parts)
    share = loaded.spec.split_or_default.validation
    if not share:
        return parts
    if len(parts["validation"]):
        raise InputError(f"{loaded.at('split')}: the data names validation rows already. Remove `validation`.")
    if len(parts["train"]):
        return parts | _validation_from_training(loaded, dataset, parts["train"], share)
    return parts | _validation_from_test(loaded, dataset, parts["test"], share)


def _parts_by_share(loaded: LoadedSpec, dataset: Dataset, trains: bool) -> _Parts:
    """Return the parts that the spec's shares, which are of all the rows, give."""
    settings, rows = loaded.spec.split_or_default, np.arange(len(dataset))
    validation_share = settings.validation or 0
    if not (settings.test or trains):
        return _validation_from_test(loaded, dataset, rows, validation_share)
    test_share = settings.test or DEFAULT_TEST_SHARE
    if test_share + validation_share >= 1:
        raise InputError(f"{loaded.at('split')}: `validation` and the 20% of test rows leave none to train on.")
    cut = _cut(loaded, dataset, rows, test_share)
    parts: _Parts = {"train": cut.kept, "test": cut.held_out}
    if validation_share:
        share_of_rest = round(validation_share / (1 - test_share), 12)
        parts |= _validation_from_training(loaded, dataset, cut.kept, share_of_rest)
    return parts


def _validation_from_training(loaded: LoadedSpec, dataset: Dataset, rows: Array, share: float) -> _Parts:
    cut = _cut(loaded, dataset, rows, share)
    return {"train": cut.kept, "validation": cut.held_out}


def _validation_from_test(loaded: LoadedSpec, dataset: Dataset, rows: Array, share: float) -> _Parts:
    if dataset.time is not None:  # the test rows are always the latest
        cut = _cut_in_time(loaded, dataset, rows, round(1 - share, 12))
        return {"validation": cut.kept, "test": cut.held_out}
    cut = _cut_at_random(loaded, dataset, rows, share)
    return {"test": cut.kept, "validation": cut.held_out}


def _cut(loaded: LoadedSpec, dataset: Dataset, rows: Array, share: float) -> _Cut:
    """Hold out a share of the rows: the latest if they have an order, else random ones."""
    if dataset.time is not None:
        return _cut_in_time(loaded, dataset, rows, share)
    return _cut_at_random(loaded, dataset, rows, share)


def _cut_in_time(loaded: LoadedSpec, dataset: Dataset, rows: Array, share: float) -> _Cut:
    assert dataset.time is not None
    rows = in_time_order(dataset, rows)
    times = dataset.time[rows]
    first_held_out = int(times.searchsorted(times[len(rows) - math.ceil(share * len(rows))]))
    kept = strictly_before(dataset, rows[:first_held_out], rows[first_held_out:])
    if not len(kept):
        raise InputError(
            f"{loaded.at('split')}: no row comes before the held-out ones, in a group of its own. Check `order_by`."
        )
    return _Cut(kept, rows[first_held_out:])


def _cut_at_random(loaded: LoadedSpec, dataset: Dataset, rows: Array, share: float) -> _Cut:
    from sklearn.model_selection import GroupShuffleSplit, train_test_split

    group, seed = dataset.truth.units.group, split_seed(loaded.spec)
    is_stratified = group is None and loaded.spec.split_or_default.stratify
    stratify = _strata_to_split(loaded, dataset, rows) if is_stratified else None
    try:
        if group is None:
            return _Cut(*train_test_split(rows, test_size=share, random_state=seed, stratify=stratify))
        kept, held_out = next(GroupShuffleSplit(1, test_size=share, random_state=seed).split(rows, groups=group[rows]))
        return _Cut(rows[kept], rows[held_out])
    except ValueError as error:
        raise InputError(
            f"{loaded.at('split')}: {len(rows):,} rows cannot be split so: {error} Change the share, or set "
            "`stratify: false`."
        ) from None


def _strata_to_split(loaded: LoadedSpec, dataset: Dataset, rows: Array) -> Array:
    with_one_row = np.flatnonzero(np.bincount(dataset.truth.actual[rows]) == 1)
    if len(with_one_row):
        raise InputError(
            f"{loaded.at('split')}: the class {listed(dataset.classes.names[code] for code in with_one_row)} "
            "has one row, too few for a stratified split. Mend the label, or set `split: {stratify: false}`."
        )
    return strata(dataset)[rows]


def _refuse_shared_groups(loaded: LoadedSpec, dataset: Dataset, parts: _Parts) -> None:
    group = dataset.truth.units.group
    if group is None:
        return
    pairs: list[tuple[Part, Part]] = [("train", "test"), ("validation", "test"), ("train", "validation")]
    for first, second in pairs:
        if shared := len(np.intersect1d(group[parts[first]], group[parts[second]])):
            raise InputError(
                f"{loaded.at('group')}: {shared:,} of the groups in {quoted(loaded.spec.group)} have both {first} and "
                f"{second} rows, so the model would be tested on what it was tuned on. Keep each group in one "
                "part, or let `split` cut the data."
            )
