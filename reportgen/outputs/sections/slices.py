"""Results by slice, as tables with a forest plot in each column."""

from typing import Any

from reportgen.outputs.sections.base import Section, unavailable
from reportgen.outputs.view import View
from reportgen.results.estimates import Evaluation
from reportgen.wording import counted

_MOST_VALUES = 16


def _shown(values: dict[str, Evaluation], weak: list[str]) -> list[str]:
    """Of many values: the clearly weak, those whose accuracy is surely lowest, and the largest."""
    if len(values) <= _MOST_VALUES:
        return list(values)
    by_accuracy = sorted(values, key=lambda value: values[value]["metrics"]["accuracy"].get("high", 1))
    worst = dict.fromkeys([*weak, *by_accuracy])
    largest = sorted(values, key=lambda value: -values[value]["rows"])
    return list(dict.fromkeys([*list(worst)[: _MOST_VALUES // 2], *largest]))[:_MOST_VALUES]


def _scale(estimates: list[Any]) -> tuple[float, float]:
    """Where a column's forest plot starts, and how much it spans."""
    ends = [estimate[end] for estimate in estimates if estimate["value"] is not None for end in ("low", "high")] or [
        0,
        1,
    ]
    return min(ends), max(ends) - min(ends) or 1


def slices(view: View) -> Section:
    columns, weak = view.model["slices"], view.model.get("weak_slices", [])
    if not columns:
        return unavailable("Slices", "To see results by group, list columns under `slices`.")
    names = (
        ["recall", "false_positive_rate", "precision"]
        if view.positive is not None
        else ["balanced_accuracy", "f1_macro"]
    )
    names = ["accuracy", *names, *["roc_auc"] * (view.value("roc_auc") is not None)]
    tables = {}
    for column, values in columns.items():
        own = [test for test in weak if test["column"] == column]
        shown = _shown(values, [test["slice"] for test in own])
        tables[column] = {
            "shown": shown,
            "weak": {(test["slice"], test["metric"].replace("false_negative_rate", "recall")) for test in own},
            "scales": {
                name: _scale([item["metrics"][name] for item in (view.test, *map(values.__getitem__, shown))])
                for name in names
            },
        }
    examined, found = sum(map(len, columns.values())), len({(test["column"], test["slice"]) for test in weak})
    verdict = (
        f"{found:,} {'is' if found == 1 else 'are'} clearly worse than the rest in some way"
        if found
        else "none is clearly worse than the rest"
    )
    reading = f"Of {counted(examined, 'slice')}, {verdict}, allowing for how many were examined."
    return Section("Slices", reading, data={"names": names, "tables": tables})
