"""The points that the page draws. They are thinned and rounded, and no metric is read from them."""

from typing import NotRequired

from typing_extensions import TypedDict

from reportgen.results.estimates import Estimate, RowCount


class Curve(TypedDict):
    """Points in drawing order."""

    x: list[float]
    y: list[float]


class Band(TypedDict):
    """A pointwise interval around a curve."""

    x: list[float]
    low: list[float]
    high: list[float]


class RocCurve(Curve):
    """The true positive rate against the false positive rate."""

    band: Band


class ClassCurves(TypedDict):
    """One class against the rest. `precision_recall` has recall as x."""

    roc: Curve
    precision_recall: Curve


class Distribution(TypedDict):
    """The share of each side's rows in each bin of scores. For many classes, the sides are right and wrong answers."""

    edges: list[float]
    positive_share: NotRequired[float]  # of all the rows; release 1 lacks it
    positives: NotRequired[list[float]]
    negatives: NotRequired[list[float]]


class RatesByThreshold(TypedDict):
    """Each rate at each threshold; null where it is undefined."""

    threshold: list[float]
    precision: list[float | None]
    recall: list[float | None]
    f1: list[float | None]
    false_positive_rate: list[float | None]


class OperatingPoint(TypedDict):
    """What one threshold would give on the test rows."""

    threshold: float
    tp: RowCount
    fp: RowCount
    fn: RowCount
    tn: RowCount
    precision: float | None
    recall: float | None
    f1: float | None
    false_positive_rate: float | None
    accuracy: float | None
    expected_cost: NotRequired[float | None]


class Gains(TypedDict):
    """For each top-scored `share` of the rows: the share of the positives that it holds, and the ratio of the two."""

    share: list[float]
    captured: list[float]
    lift: list[float]


class DecisionCurve(TypedDict):
    """The net benefit at each threshold of acting on the `model`, and on `all` rows."""

    threshold: list[float]
    model: list[float]
    all: list[float]


class ReliabilityBin(Estimate):
    """How often the outcome happened among rows whose mean probability was `stated`."""

    stated: float


class Curves(TypedDict, total=False):
    """Each is present when the model's scores allow it. `candidates` has the best threshold for each goal."""

    distribution: Distribution
    rates: RatesByThreshold
    picker: list[OperatingPoint]
    roc: RocCurve
    precision_recall: Curve
    candidates: dict[str, OperatingPoint]
    gains: Gains
    decision: DecisionCurve
    classes: dict[str, ClassCurves]
    reliability: list[ReliabilityBin]
