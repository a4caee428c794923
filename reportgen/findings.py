"""The one table of findings. Whatever raises one, and the manual's table, are held to it."""

from dataclasses import dataclass
from typing import Literal

from reportgen.results.report import Severity


@dataclass(frozen=True)
class FindingKind:
    """A stable code, and when it is raised, in the manual's words. `either` is a warning or a note by its size.

    A warning with a `doubt`, which is its cause as a clause, says that the figures cannot be trusted.
    """

    code: str
    severity: Severity | Literal["either"]
    when: str
    doubt: str | None = None


_TABLE = [
    FindingKind(
        "no_better_than_majority",
        "either",
        "Without costs: the interval of accuracy (under a threshold rule, of balanced accuracy) does not lie above "
        "the constant answer's. A note if that of balanced accuracy does, or the AUC is at least 0.6 and clearly "
        "above 0.5.",
    ),
    FindingKind(
        "inverted_scores",
        "warning",
        "The AUC's interval lies below 0.45, and the classes' probabilities lie further apart than pooling folds "
        "without signal puts them.",
        doubt="the scores run the wrong way",
    ),
    FindingKind(
        "labels_look_swapped",
        "warning",
        "Some classes mostly get each other's labels. Pairing them so would at least double their mean recall and "
        "raise it by 33 points, beyond noise.",
        doubt="the predicted labels look swapped",
    ),
    FindingKind(
        "too_good",
        "warning",
        "Balanced accuracy is at least 99.9% or, with two classes, AUC at least 0.9999, on the worth of 200 rows of "
        "even classes.",
    ),
    FindingKind("scores_are_labels", "note", "Saved scores hold only 0 and 1."),
    FindingKind(
        "miscalibrated",
        "warning",
        "The slope is outside 0.8 to 1.25, or the intercept beyond ±0.2, and it is off by 1.25 times its interval's "
        "half-width. Or ECE's interval lies above 0.05, and ECE is higher than chance alone takes it.",
    ),
    FindingKind(
        "weak_slice",
        "warning",
        "A slice's false positive rate, false negative rate or AUC (for many classes, accuracy or AUC) is 0.05 "
        "worse than the rest's, on at least 10 rows, with p under 0.04 after Holm's correction over all slices.",
    ),
    FindingKind(
        "threshold_ignores_costs",
        "warning",
        "The threshold was not set, and another would cost 15% less than the low end of its cost's interval.",
    ),
    FindingKind(
        "target_missed",
        "either",
        "On the test rows, the whole interval of a metric lies outside the threshold rule's bound. A note if the "
        "luck of the rows that it was settled on explains that.",
    ),
    FindingKind("imbalanced", "note", "A class has under a fifth of an even share."),
    FindingKind(
        "few_examples", "either", "A class has under 30 test rows. A warning with two classes, or if most classes do."
    ),
    FindingKind("few_groups", "warning", "The test rows' groups count as 10 or fewer of equal size."),
    FindingKind(
        "concentrated_weights",
        "warning",
        "The weights leave an effective number of rows (Kish's) that is at most a fifth of the rows, and under 1,000.",
    ),
    FindingKind("class_never_predicted", "warning", "A class that occurs is never predicted."),
    FindingKind("class_without_rows", "note", "One of many classes has no test row."),
    FindingKind(
        "prediction_disagrees",
        "either",
        "Predicted labels are not those that the scores imply, at any one cut-off or at the spec's threshold. "
        "For saved columns, a warning above 5% of rows.",
    ),
    FindingKind("prediction_outside_classes", "note", "A prediction names no class."),
    FindingKind("labels_merged", "note", "Labels that differ only in letter case were counted as one."),
    FindingKind("label_looks_missing", "warning", "`NA` or the like was kept as a class."),
    FindingKind("rows_dropped", "either", "Rows were left out. A warning above 5%."),
    FindingKind("baseline_data_differs", "warning", "The baseline's test labels were other ones, or in another order."),
    FindingKind(
        "overfit",
        "either",
        "AUC or balanced accuracy is over 0.05 higher on the training rows than on the test rows, and the intervals "
        "do not meet. A warning if, on the test rows, the model is not clearly better than guessing, or is clearly "
        "wrong over 1.5 times as often as its probabilities say.",
    ),
    FindingKind(
        "unstable_folds",
        "warning",
        "The folds' standard deviation is at least 0.03, and more than their size explains (Cochran's test, p under "
        "0.005).",
    ),
    FindingKind(
        "train_test_overlap",
        "warning",
        "The share of test rows that repeat training rows, row numbers aside, is clearly and at least 2 points above "
        "chance. Either they repeat more than training rows do, or they would not match if the columns were shuffled, "
        "have no near misses, and share their twins' class.",
        doubt="test rows repeat training rows",
    ),
    FindingKind(
        "leaky_feature",
        "warning",
        "One feature is a copy of the target or, on at least 200 rows, alone gives each class 98% of the time on "
        "average. Or, with two classes, it is filled in (or blank) for a fifth or more of one and next to none of "
        "the other.",
        doubt="a feature gives the answer away",
    ),
    FindingKind(
        "not_converged",
        "either",
        "A fit stopped before converging. A note if only candidates that were not chosen did.",
    ),
    FindingKind("fold_failed", "warning", "A fold has no score."),
    FindingKind("class_too_rare", "warning", "A fold has no row of some class."),
    FindingKind("feature_left_out", "note", "`preprocess: auto` could not use a column."),
    FindingKind(
        "unseen_categories",
        "either",
        "At least 5% of a column's values are categories that a saved model was not fitted on. A warning above 50%.",
    ),
    FindingKind("version_mismatch", "warning", "A model was saved under another version of scikit-learn or XGBoost."),
]
FINDINGS = {kind.code: kind for kind in _TABLE}


@dataclass(frozen=True)
class Finding:
    """What was seen, why it matters and what to do. `model` names the model that it is about, if any."""

    code: str
    severity: Severity
    text: str
    model: str | None = None

    def __post_init__(self) -> None:
        assert FINDINGS[self.code].severity in (self.severity, "either"), self


def warning(code: str, text: str, model: str | None = None) -> Finding:
    """Return a finding that undermines the result."""
    return Finding(code, "warning", text, model)


def note(code: str, text: str, model: str | None = None) -> Finding:
    """Return a finding that is worth knowing."""
    return Finding(code, "note", text, model)
