"""Whether the predicted labels fit the actual classes far better when they are paired otherwise."""

import math
from dataclasses import dataclass

import numpy as np

from reportgen.core.context import Context
from reportgen.findings import Finding, warning
from reportgen.results.estimates import Evaluation, value_in
from reportgen.stats.confusion import Confusion
from reportgen.stats.sample import Array
from reportgen.stats.tally import Tally
from reportgen.wording import joined, percent

_LEAST_GAIN = 1 / 3  # in the mean recall of the classes concerned
_LEAST_ODDS = 1000
_MOST_PAIRS_SHOWN = 3


@dataclass(frozen=True)
class _Pairing:
    """Classes, each with the label that it mostly gets in place of its own and the share of its rows that get it."""

    classes: Array
    labels: Array
    shares: Array


def check(context: Context, tally: Tally, test: Evaluation) -> list[Finding]:
    """Return a warning if some classes mostly get each other's labels, beyond noise."""
    auc = value_in(test, "roc_auc")
    if context.classes.is_binary and auc is not None and auc < 0.5:
        return []  # the labels follow the scores, and whether those are inverted is another finding
    confusion = Confusion.merged([tally.confusion])
    pairing = _other_pairing(confusion)
    if len(pairing.classes) < 2:
        return []
    concerned = np.union1d(pairing.classes, pairing.labels)
    recall = float(np.mean(confusion.margins.right[concerned] / confusion.margins.actual[concerned]))
    paired_recall = float(pairing.shares.sum() / len(concerned))
    fits_far_better = paired_recall >= max(2 * recall, recall + _LEAST_GAIN)
    if not fits_far_better or not _is_beyond_noise(pairing, confusion, tally):
        return []
    shown = [context.classes.shown(label) for label in context.classes.names]
    pairs = [f"{shown[label]} as {shown[code]}" for code, label in zip(pairing.classes, pairing.labels, strict=True)]
    text = (
        f"The predicted labels look swapped. Reading {joined(pairs, _MOST_PAIRS_SHOWN)} would raise those classes' "
        f"mean recall from {percent(recall)} to {percent(paired_recall)}. Check that the model and the target name "
        "the classes alike, and in the same order. Nothing was changed."
    )
    return [warning("labels_look_swapped", text)]


def _largest_of_each(keys: Array, amounts: Array) -> Array:
    """Return the place of the largest amount under each distinct key."""
    largest_first = np.argsort(-amounts, kind="stable")
    return largest_first[np.unique(keys[largest_first], return_index=True)[1]]


def _other_pairing(confusion: Confusion) -> _Pairing:
    """Pair each class with its commonest label, if that label's own class mostly gets another too."""
    has_weight = confusion.weight > 0
    actual, predicted = confusion.cells.actual[has_weight], confusion.cells.predicted[has_weight]
    shares = confusion.weight[has_weight] / confusion.margins.actual[actual]
    commonest = _largest_of_each(actual, shares)
    displaced = commonest[actual[commonest] != predicted[commonest]]
    claims = displaced[np.isin(predicted[displaced], actual[displaced])]
    cells = claims[_largest_of_each(predicted[claims], shares[claims])]
    return _Pairing(actual[cells], predicted[cells], shares[cells])


def _is_beyond_noise(pairing: _Pairing, confusion: Confusion, tally: Tally) -> bool:
    """A sign test of the other label against the class's own, by likelihood ratio, for the pairings on offer."""
    classes, margins = pairing.classes, confusion.margins
    sizes = tally.confusion.class_sizes.members[classes]
    gained = float(np.sum(pairing.shares * sizes))
    lost = float(np.sum(margins.right[classes] / margins.actual[classes] * sizes))
    log_odds = sum(rows * math.log(2 * rows / (gained + lost)) for rows in (gained, lost) if rows)
    is_mistake = confusion.cells.actual != confusion.cells.predicted
    labels_on_offer = 1 + np.bincount(confusion.cells.actual[is_mistake], minlength=confusion.labels)[classes]
    log_pairings = math.log(math.comb(tally.task.classes, len(classes))) + float(np.log(labels_on_offer).sum())
    return log_odds > log_pairings + math.log(_LEAST_ODDS)
