"""Which values in a report of release 1 are now computed by another method, and so need not be reproduced."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from reportgen.results.report import Results

Path = tuple[str, ...]
_UNCERTAINTY = ("low", "high", "p_value", "detectable", "outcome")
_ADJUSTED = ("p_adjusted", "outcome")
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
            case (*_, metric, "value") if metric in _REFITTED:
                return self._has_new_method(path[:-1])
            case ("comparisons", rival, _, key) if key in _ADJUSTED:
                # Holm's correction ties each metric to the others.
                return any(self._has_new_method((*path[:2], metric)) for metric in self.stored["comparisons"][rival])
            case (*_, key) if key in _UNCERTAINTY:
                return self._has_new_method(path[:-1])
        return False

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
