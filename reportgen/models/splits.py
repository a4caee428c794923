"""Which rows train, validate and test, and the folds: the rows that scikit-learn's splitters give for the seed."""

import math
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from reportgen.core.arrays import RowIndex
from reportgen.core.folds import Fold, Folds
from reportgen.errors import InputError, listed, quoted
from reportgen.inputs.dataset import Dataset
from reportgen.spec.load import LoadedSpec
from reportgen.spec.schema import PARTS, Part, Spec
from reportgen.stats.sample import Array

DEFAULT_TEST_SHARE = 0.2
STRADDLING = "a group that continues into later, held-out rows"


def needs_single_rows(spec: Spec) -> bool:
    split = spec.split_or_default
    refits = (spec.cross_validation or len(spec.sources) > 1) and not all(
        model.has_columns for model in spec.named_models.values()
    )
    return bool(refits or split.test or split.validation)


def split_seed(spec: Spec) -> int:
    return spec.seed if spec.split_or_default.seed is None else spec.split_or_default.seed


def fold_seed(spec: Spec) -> int:
    return spec.seed if spec.folds_or_default.seed is None else spec.folds_or_default.seed


def strata(dataset: Dataset) -> Array:
    """Class codes in the labels' sorted order, which is what a user's own script would split and fit on."""
    return np.argsort(dataset.classes.sorted_codes)[dataset.truth.actual]


@dataclass(frozen=True)
class Split:
    """The dataset's rows in each part that has any, and the number left out by the reason."""

    parts: dict[Part, RowIndex]
    dropped: dict[str, int]
    trains: bool  # whether a model is trained on it


def split_rows(loaded: LoadedSpec, dataset: Dataset, trains: bool) -> Split:
    """Return the rows that train, validate and test."""
    splitter = Splitter(loaded, dataset, trains)
    parts: Any = splitter.split()
    return Split(parts, {STRADDLING: splitter.left_out} if splitter.left_out else {}, trains)


def folds_of(loaded: LoadedSpec, dataset: Dataset, split: Split) -> Folds:
    """Return the folds of the training rows or, for saved folds alone, of the test rows."""
    parts: Any = split.parts
    return Splitter(loaded, dataset, split.trains, parts).folds()


@dataclass
class Splitter:
    loaded: LoadedSpec
    dataset: Dataset
    trains: bool
    parts: dict[str, RowIndex] = field(default_factory=dict)
    left_out: int = 0

    def split(self) -> dict[str, RowIndex]:
        spec, dataset, split = self.loaded.spec, self.dataset, self.loaded.spec.split_or_default
        if dataset.part is None and not (self.trains or split.test or split.validation):
            if split.order_by:
                raise InputError(f"{self.loaded.at('split')}: say how many of the latest rows to test on: `test: 0.2`.")
            self.parts = {"test": slice(None)}
            return self.parts
        if dataset.part is None:
            parts = self._by_shares()
        else:
            parts = {name: np.flatnonzero(dataset.part == index) for index, name in enumerate(PARTS)}
            self._refuse_shared_groups(parts)
            if split.validation:
                self._add_validation(parts, split.validation)
        for name in ["test", *["train"] * self.trains]:
            if not len(parts.get(name, ())):
                raise InputError(f"{self.loaded.at('split' if spec.split else 'data')}: there are no {name} rows.")
        self.parts = {name: parts[name] for name in PARTS if len(parts.get(name, ()))}
        return self.parts

    def _by_shares(self) -> dict[str, Array]:
        spec, rows = self.loaded.spec, np.arange(len(self.dataset))
        split = spec.split_or_default
        test = split.test or (DEFAULT_TEST_SHARE if self.trains else None)
        if test is None:
            return self._validation_from_test(rows, split.validation or 0)
        if test + (split.validation or 0) >= 1:
            raise InputError(
                f"{self.loaded.at('split')}: `validation` and the 20% of test rows leave none to train on."
            )
        parts = dict(zip(("train", "test"), self._cut(rows, test), strict=True))
        if split.validation:
            parts["train"], parts["validation"] = self._cut(parts["train"], round(split.validation / (1 - test), 12))
        return parts

    def _validation_from_test(self, rows: Array, share: float) -> dict[str, Array]:
        if self.dataset.time is not None:  # the test rows are always the latest
            return dict(zip(("validation", "test"), self._cut(rows, round(1 - share, 12)), strict=True))
        return dict(zip(("test", "validation"), self._cut(rows, share), strict=True))

    def _add_validation(self, parts: dict[str, Array], share: float) -> None:
        """The data names the test rows, so the share is of the rows that the validation rows are cut from."""
        if len(parts["validation"]):
            raise InputError(f"{self.loaded.at('split')}: the data names validation rows already. Remove `validation`.")
        if len(parts["train"]):
            parts["train"], parts["validation"] = self._cut(parts["train"], share)
        else:
            parts |= self._validation_from_test(parts["test"], share)

    def _cut(self, rows: Array, share: float) -> tuple[Array, Array]:
        """The rows that stay, and the share that is held out."""
        spec, group, at = self.loaded.spec, self.dataset.truth.units.group, self.loaded.at("split")
        if self.dataset.time is not None:
            rows = self._in_time_order(rows)
            times = self.dataset.time[rows]
            first = int(times.searchsorted(times[len(rows) - math.ceil(share * len(rows))]))
            kept = self._before(rows[:first], rows[first:])
            self.left_out += first - len(kept)
            if not len(kept):
                raise InputError(
                    f"{at}: no row comes before the held-out ones, in a group of its own. Check `order_by`."
                )
            return kept, rows[first:]
        from sklearn import model_selection

        try:
            if group is not None:
                splitter = model_selection.GroupShuffleSplit(1, test_size=share, random_state=split_seed(spec))
                kept, held = next(splitter.split(rows, groups=group[rows]))
                return rows[kept], rows[held]
            stratify = self._strata_to_split(rows) if spec.split_or_default.stratify else None
            return tuple(
                model_selection.train_test_split(
                    rows, test_size=share, random_state=split_seed(spec), stratify=stratify
                )
            )
        except InputError:
            raise
        except ValueError as error:
            raise InputError(
                f"{at}: {len(rows):,} rows cannot be split so: {error} Change the share, or set `stratify: false`."
            ) from None

    def _strata_to_split(self, rows: Array) -> Array:
        if len(single := np.flatnonzero(np.bincount(self.dataset.truth.actual[rows]) == 1)):
            raise InputError(
                f"{self.loaded.at('split')}: the class {listed(self.dataset.classes.names[code] for code in single)} "
                "has one row, too few for a stratified split. Mend the label, or set `split: {stratify: false}`."
            )
        return strata(self.dataset)[rows]

    def _in_time_order(self, rows: Array) -> Array:
        assert self.dataset.time is not None
        return rows[np.argsort(self.dataset.time[rows], kind="stable")]

    def _before(self, earlier: Array, later: Array) -> Array:
        """The earlier rows that share neither their moment nor their group with a later one."""
        time, group = self.dataset.time, self.dataset.truth.units.group
        assert time is not None
        earlier = earlier[time[earlier] < time[later].min()]
        return earlier if group is None else earlier[~np.isin(group[earlier], group[later])]

    def _refuse_shared_groups(self, parts: dict[str, Array]) -> None:
        spec, group = self.loaded.spec, self.dataset.truth.units.group
        if group is None or not (self.trains or any(model.rule for model in spec.named_models.values())):
            return
        for first, second in (("train", "test"), ("validation", "test"), ("train", "validation")):
            if shared := len(np.intersect1d(group[parts[first]], group[parts[second]])):
                raise InputError(
                    f"{self.loaded.at('group')}: {shared:,} of the groups in {quoted(spec.group)} have both "
                    f"{first} and "
                    f"{second} rows, so the model would be tested on what it was tuned on. Keep each group in one "
                    "part, or let `split` cut the data."
                )

    def folds(self) -> Folds:
        """The folds of the training rows (of the test rows, for saved folds alone), and their description."""
        spec, dataset = self.loaded.spec, self.dataset
        rows = np.arange(len(dataset))[self.parts.get("train", self.parts["test"])]
        if dataset.saved_folds is not None:
            return self._saved_folds(rows)
        settings, at = spec.folds_or_default, self.loaded.at("cross_validation")
        try:
            with warnings.catch_warnings(action="ignore"):  # a rare class gets a finding instead
                pairs = list(self._fold_rows(rows))
        except ValueError as error:
            raise InputError(
                f"{at}: the {len(rows):,} training rows cannot make {settings.folds} folds: {error}"
            ) from None
        if not all(len(training) for training, _ in pairs):
            raise InputError(f"{at}: a fold has no earlier rows to train on. Use fewer `folds`.")
        kinds = ["stratified"] * settings.stratify + ["grouped"] * (dataset.truth.units.group is not None)
        scheme = " ".join([str(settings.folds), ", ".join(kinds), "folds"]).replace("  ", " ")
        scheme = f"{settings.folds} folds forward in time" if dataset.time is not None else scheme
        scheme += f", repeated {settings.repeats} times" * (settings.repeats > 1)
        return Folds([Fold(str(index), *pair) for index, pair in enumerate(pairs, 1)], scheme)

    def _fold_rows(self, rows: Array) -> Iterator[tuple[Array, Array]]:
        from sklearn import model_selection as selection

        settings, seed = self.loaded.spec.folds_or_default, fold_seed(self.loaded.spec)
        if self.dataset.time is not None:
            rows = self._in_time_order(rows)
            for training, held_out in selection.TimeSeriesSplit(settings.folds).split(rows):
                yield self._before(rows[training], rows[held_out]), rows[held_out]
            return
        group = self.dataset.truth.units.group
        kind = getattr(selection, "Stratified" * settings.stratify + "Group" * (group is not None) + "KFold")
        state = np.random.RandomState(seed)  # shared by the repeats, as in RepeatedKFold
        for _ in range(settings.repeats):
            splitter = kind(settings.folds, shuffle=True, random_state=state)
            for training, held_out in splitter.split(
                rows, strata(self.dataset)[rows], None if group is None else group[rows]
            ):
                yield rows[training], rows[held_out]

    def _saved_folds(self, rows: Array) -> Folds:
        assert self.dataset.saved_folds is not None
        fold, group = self.dataset.saved_folds.take(rows), self.dataset.truth.units.group
        at = f"{self.loaded.at('cross_validation')}: the column {quoted(fold.columns[0])}"
        if (fold.codes < 0).any():
            raise InputError(f"{at} is missing in {np.count_nonzero(fold.codes < 0):,} rows. Give each row its fold.")
        members = fold.members()
        if len(members) < 2:
            raise InputError(f"{at} names one fold; cross-validation needs at least two.")
        if group is not None and self.trains:
            spread = sum(len(np.unique(group[rows[own]])) for own in members.values())
            if spread > len(np.unique(group[rows])):
                raise InputError(f"{at} puts rows of one group in different folds. Keep each group in one fold.")
        folds = [Fold(name, np.delete(rows, own), rows[own]) for (name,), own in members.items()]
        return Folds(folds, f"{len(folds)} saved folds")
