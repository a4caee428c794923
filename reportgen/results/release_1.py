"""Which values in a report of release 1 are now computed by another method, and so need not be reproduced."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from reportgen.results.cross_validation import AT_SETTLED_THRESHOLD
from reportgen.results.report import Results, reviewed_name

Path = tuple[str, ...]
_UNCERTAINTY = {"low", "high", "p_value", "p_adjusted", "detectable", "outcome"}
_REFITTED = ("calibration_slope", "calibration_intercept")
_GATED_DIFFERENTLY = ("ece", "balanced_accuracy", "precision_macro", "recall_macro", "f1_macro", *_REFITTED)


def is_of_release_1(results: Results) -> bool:
    """Return whether release 1 made these results."""
    return results["provenance"]["versions"].get("reportgen", "?").startswith("1.")


@dataclass(frozen=True)
class NewerMethods:
    """The `stored` results of release 1, beside `fresh` ones from the same inputs."""

    stored: Results
    fresh: Results

    def explain(self, path: Path) -> bool:
        """Return whether a newer method accounts for a difference at this path."""
        match path:
            case ("gates", index, "passed"):
                return self._is_gated_differently(int(index))
            case ("models", _, "curves", "candidates", _, "threshold"):
                return True  # a shorter number; the counts beside it show that it flags the same rows
            case ("models", model, *rest) if self._has_found_cut_off(model) and _reads_the_threshold(rest):
                return True
            case ("models", model, "cross_validation", *rest) if self._is_of_moved_folds(model, rest):
                return True
            case ("comparison_details", rival, "folds", _):
                return self._has_moved_folds(reviewed_name(self.fresh)) or self._has_moved_folds(rival)
            case (*_, metric, "value") if metric in _REFITTED:
                return self._has_new_method(self._estimate_behind(path[:-1]))
        return self._is_new_uncertainty(path)

    def _is_new_uncertainty(self, path: Path) -> bool:
        if self._has_weights_or_groups and (_UNCERTAINTY & set(path[-2:]) or path[2:3] == ("weak_slices",)):
            return True
        return path[-1] in _UNCERTAINTY and self._has_new_method(self._estimate_behind(path[:-1]))

    @property
    def _has_weights_or_groups(self) -> bool:
        """Their variances are new wherever they are used, in bands and slice tests too, which name no method."""
        spec = self.fresh["provenance"]["spec"]
        return "weight" in spec or "group" in spec

    def _estimate_behind(self, path: Path) -> Path:
        """A difference from the baseline is made of the model's own interval."""
        if path[0] == "baseline_comparison":
            return ("models", reviewed_name(self.fresh), "test", "metrics", path[-1])
        return path

    def _is_of_moved_folds(self, model: str, path: list[str]) -> bool:
        match path:
            case ["summary", metric, _] | ["folds", _, "metrics", metric, *_]:
                return self._has_moved_folds(model, metric)
            case ["candidates", "0", "scores" | "mean" | "std", *_]:
                return self._has_moved_folds(model)
        return False

    def _has_moved_folds(self, model: str, metric: str | None = None) -> bool:
        """Release 1 scored folds at the default threshold, not a rule's. None stands for the deciding metric."""
        validation = _at(self.fresh, ("models", model, "cross_validation"))
        if validation is None:
            return False
        path = ("metrics", metric or validation["metric"], "method")
        return any(AT_SETTLED_THRESHOLD in (_at(fold, path) or "") for fold in validation["folds"])

    def _has_new_method(self, path: Path) -> bool:
        return _at(self.stored, (*path, "method")) != _at(self.fresh, (*path, "method"))

    def _has_found_cut_off(self, model: str) -> bool:
        """Release 1 looked for the threshold behind a model's own labels at the default alone."""
        old, new = self.stored["models"][model], self.fresh["models"].get(model)
        return old["threshold"] is None and new is not None and new["threshold"] is not None

    def _is_gated_differently(self, index: int) -> bool:
        gate = _at(self.fresh, ("provenance", "spec", "gates", str(index))) or {}
        return gate.get("bound") == "interval" or gate.get("metric") in _GATED_DIFFERENTLY


def _reads_the_threshold(path: list[str]) -> bool:
    return path == ["threshold"] or path[:2] == ["curves", "picker"] or "net_benefit" in path


def _at(results: object, path: Path) -> Any:
    """Return the value at a path, or None if there is none."""
    value = results
    for key in path:
        if isinstance(value, list):
            value = value[int(key)] if int(key) < len(value) else None
        else:
            value = value.get(key) if isinstance(value, Mapping) else None
    return value
