"""The codes that an estimator is fitted on, and what its parameters mean by a class.

Codes follow the labels' sorted order, so that a fit equals the library's own on the labels. Only a setting that acts
on code 1, such as `scale_pos_weight`, changes the order: then the class that it is meant for comes last.
"""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from reportgen.core.classes import Classes, Meaning, meaning
from reportgen.errors import InputError
from reportgen.models.class_map import ClassMap
from reportgen.models.parts import Setting, is_frozen, is_listed, parts_of, settings_of
from reportgen.stats.sample import Array, ScoreKind

# Lists with a value for each class.
BY_POSITION = ("priors", "class_prior", "class_weights")

# Parameters that act on code 1, each with the value at which it treats both classes alike. LightGBM's `is_unbalance`
# is not one: it weights the rarer class, whichever that is.
_NEUTRAL_VALUES: dict[str, float | None] = {
    "scale_pos_weight": 1,
    "base_score": 0.5,
    **dict.fromkeys(("pos_bagging_fraction", "pos_bagging", "pos_sub_row", "pos_subsample"), 1),
    **dict.fromkeys(("neg_bagging_fraction", "neg_bagging", "neg_sub_row", "neg_subsample"), 1),
    **dict.fromkeys(("monotone_constraints", "monotone_constraint", "monotonic_cst", "mc")),
}
# By the name of a scorer, or of its function without "_score".
_ONE_SIDED_METRICS = (
    "average_precision",
    "f1",
    "fbeta",
    "jaccard",
    "neg_negative_likelihood_ratio",
    "positive_likelihood_ratio",
    "precision",
    "recall",
)


@dataclass(frozen=True)
class Convention:
    """How an estimator's parameters refer to the classes. Each number here is the report's code of a class."""

    classes: Classes
    listed: list[int]  # the order of a list with a value for each class
    aimed: list[int]  # the order that ends with the class on which one-sided settings act
    saved_labels: dict[Meaning, int] = field(default_factory=dict)  # a saved model's own names for the classes
    stated_kind: ScoreKind | None = None  # what the spec says that a saved model's scores are

    @classmethod
    def of_library(cls, classes: Classes) -> "Convention":
        """Return what a library makes of the parameters when it is fitted on the data's labels."""
        return cls(classes, classes.sorted_codes, classes.sorted_codes)

    @classmethod
    def of_spec(cls, classes: Classes) -> "Convention":
        """Return the convention for an estimator that is trained here: one-sided settings act on the positive class."""
        aimed = sorted(classes.sorted_codes, key=lambda code: code == classes.positive)
        return cls(classes, classes.sorted_codes, aimed)

    @classmethod
    def of_saved(cls, labels: list[str], class_map: ClassMap) -> "Convention":
        """Return the convention for a saved model's clone, whose parameters mean what they meant in its own fit."""
        codes = class_map.codes.tolist()
        order = codes + [code for code in class_map.classes.sorted_codes if code not in codes]
        keys = map(class_map.classes.key, labels)
        return cls(class_map.classes, order, order, dict(zip(keys, codes, strict=True)), class_map.stated_kind)

    def numbered(self) -> "Convention":
        """Return the convention within a wrapper that numbers the classes: a saved model's members knew only those."""
        if not self.saved_labels:
            return self
        return replace(self, saved_labels={meaning(str(place)): code for place, code in enumerate(self.listed)})

    def find(self, label: Any) -> int | None:
        """Return the class that a label names, if it names one."""
        return self.saved_labels.get(self.classes.key(str(label)), self.classes.code_of(str(label)))


@dataclass(frozen=True)
class Coding:
    """The classes of a fit: `order` has the report's code of the class for which each of the estimator's stands."""

    convention: Convention
    order: list[int]
    at: str  # the model's place in the spec

    @classmethod
    def choose(cls, estimators: list[Any], convention: Convention, at: str) -> "Coding":
        """Return the one coding for all the estimators and steps of a model's candidates."""
        from sklearn.base import is_classifier

        parts = list(parts_of(estimators))
        settings = [setting for part in parts for setting in settings_of(part)]
        order = convention.classes.sorted_codes
        if any(map(_acts_on_code_one, settings)):
            order = convention.aimed
        elif any(setting.name in BY_POSITION and is_listed(setting.value) for setting in settings):
            order = convention.listed
        if order != convention.listed and any(is_frozen(part) and is_classifier(part) for part in parts):
            raise InputError(
                f"{at}: a frozen classifier keeps its own order of classes, so the settings around it cannot be aimed "
                "at the positive class. Name that class, as in make_scorer(f1_score, pos_label=LABEL)."
            )
        return cls(convention, order, at)

    @property
    def class_map(self) -> ClassMap:
        """Which of the report's classes each code is."""
        return ClassMap(self.convention.classes, np.array(self.order), self.convention.stated_kind)

    def encode(self, actual: Array) -> Array:
        """Return the estimator's code for each of the report's."""
        return np.argsort(self.order)[actual]

    def among(self, codes: Array) -> "Coding":
        """Return the coding for rows that hold only these of the estimator's codes, numbered without gaps."""
        return replace(self, order=[self.order[code] for code in codes])

    def class_named(self, label: Any, parameter: str) -> int:
        """Return the report's code of the class that a parameter names, or refuse a label that names none."""
        code = self.convention.find(label)
        if code is None:
            return self.convention.classes.require(str(label), self.at, f"in `{parameter}`, the label")
        return code


def _acts_on_code_one(setting: Setting) -> bool:
    name, value = setting.name, setting.value
    if value is None:
        return False
    if name in _NEUTRAL_VALUES:
        return not (np.isscalar(value) and value == _NEUTRAL_VALUES[name])
    if name in ("loss_function", "objective"):
        return isinstance(value, str) and value.startswith("Focal")  # CatBoost's, whose alpha weights code 1
    return name == "scoring" and _is_one_sided(value)


def _is_one_sided(scoring: Any) -> bool:
    """Return whether a scorer, or any of several, measures one class without naming it."""
    if isinstance(scoring, dict):
        scoring = list(scoring.values())
    if isinstance(scoring, list | tuple | set):
        return any(map(_is_one_sided, scoring))
    if not hasattr(scoring, "_score_func"):
        return scoring in _ONE_SIDED_METRICS
    metric = getattr(scoring._score_func, "__name__", "").removesuffix("_score")
    is_of_one_class = metric == "average_precision" or scoring._kwargs.get("average", "binary") == "binary"
    return metric in _ONE_SIDED_METRICS and is_of_one_class and "pos_label" not in scoring._kwargs
