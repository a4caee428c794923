"""The folds of a cross-validation: those that a column names, or those that scikit-learn gives for the seed."""

import warnings
from collections.abc import Iterator

import numpy as np

from reportgen.core.folds import Fold, Folds
from reportgen.errors import InputError, quoted
from reportgen.inputs.dataset import Dataset
from reportgen.models.splits import Split, in_time_order, strata, strictly_before
from reportgen.spec.load import LoadedSpec
from reportgen.spec.schema import Spec
from reportgen.stats.sample import Array


def fold_seed(spec: Spec) -> int:
    """Return the seed of the folds: their own, or else the spec's."""
    return spec.seed if spec.folds_or_default.seed is None else spec.folds_or_default.seed


def folds_of(loaded: LoadedSpec, dataset: Dataset, split: Split) -> Folds:
    """Return the folds of the training rows or, for saved predictions without any, of the test rows."""
    spec, at = loaded.spec, loaded.at("cross_validation")
    rows = np.arange(len(dataset))[split.parts.get("train", split.parts["test"])]
    if dataset.saved_folds is not None:
        return _named_folds(dataset, rows, split.trains, at)
    make_folds = _shuffled_folds if dataset.time is None else _forward_folds
    try:
        with warnings.catch_warnings(action="ignore"):  # a rare class gets a finding instead
            folds = list(make_folds(spec, dataset, rows))
    except ValueError as error:
        raise InputError(
            f"{at}: the {len(rows):,} training rows cannot make {spec.folds_or_default.folds} folds: {error}"
        ) from None
    if not all(len(fold.training) for fold in folds):
        raise InputError(f"{at}: a fold has no earlier rows to train on. Use fewer `folds`.")
    return Folds(folds, _scheme(spec, dataset))


def _forward_folds(spec: Spec, dataset: Dataset, rows: Array) -> Iterator[Fold]:
    from sklearn.model_selection import TimeSeriesSplit

    rows = in_time_order(dataset, rows)
    for number, (training, held_out) in enumerate(TimeSeriesSplit(spec.folds_or_default.folds).split(rows), 1):
        yield Fold(str(number), strictly_before(dataset, rows[training], rows[held_out]), rows[held_out])


def _shuffled_folds(spec: Spec, dataset: Dataset, rows: Array) -> Iterator[Fold]:
    from sklearn.model_selection import GroupKFold, KFold, StratifiedGroupKFold, StratifiedKFold

    settings, group = spec.folds_or_default, dataset.truth.units.group
    if group is None:
        splitter_class = StratifiedKFold if settings.stratify else KFold
    else:
        splitter_class = StratifiedGroupKFold if settings.stratify else GroupKFold
    labels = strata(dataset)[rows]
    groups = None if group is None else group[rows]
    state = np.random.RandomState(fold_seed(spec))  # shared by the repeats, as in RepeatedKFold
    splitters = [splitter_class(settings.folds, shuffle=True, random_state=state) for _ in range(settings.repeats)]
    pairs = (pair for splitter in splitters for pair in splitter.split(rows, labels, groups))
    for number, (training, held_out) in enumerate(pairs, 1):
        yield Fold(str(number), rows[training], rows[held_out])


def _scheme(spec: Spec, dataset: Dataset) -> str:
    """Return a phrase such as "5 stratified, grouped folds, repeated 2 times"."""
    settings = spec.folds_or_default
    qualities = []
    if settings.stratify:
        qualities.append("stratified")
    if dataset.truth.units.group is not None:
        qualities.append("grouped")
    if dataset.time is not None:
        scheme = f"{settings.folds} folds forward in time"
    elif qualities:
        scheme = f"{settings.folds} {', '.join(qualities)} folds"
    else:
        scheme = f"{settings.folds} folds"
    return f"{scheme}, repeated {settings.repeats} times" if settings.repeats > 1 else scheme


def _named_folds(dataset: Dataset, rows: Array, trains: bool, at: str) -> Folds:
    assert dataset.saved_folds is not None
    column, group = dataset.saved_folds.take(rows), dataset.truth.units.group
    at = f"{at}: the column {quoted(column.columns[0])}"
    if missing := np.count_nonzero(column.codes < 0):
        raise InputError(f"{at} is missing in {missing:,} rows. Give each row its fold.")
    folds = [Fold(name, np.delete(rows, places), rows[places]) for (name,), places in column.members().items()]
    if len(folds) < 2:
        raise InputError(f"{at} names one fold; cross-validation needs at least two.")
    if group is not None and trains:
        groups_by_fold = sum(len(np.unique(group[fold.held_out])) for fold in folds)
        if groups_by_fold > len(np.unique(group[rows])):
            raise InputError(f"{at} puts rows of one group in different folds. Keep each group in one fold.")
    return Folds(folds, f"{len(folds)} saved folds")
