"""The widest gap between the segments of each slice, in the rates that reviewers ask about."""

import math

from reportgen.analysis.base import Analysis
from reportgen.analysis.slices import SliceResult
from reportgen.core.context import Context
from reportgen.results.model import SliceGap, SliceGapsBlock
from reportgen.stats.intervals import Statistic, critical, difference_limits

_TWO_CLASS_RATES = ("selection_rate", "recall", "false_positive_rate")
_LEAST_ROWS = 30


def analyse(context: Context, slice_results: list[SliceResult]) -> Analysis[SliceGapsBlock]:
    """Return each slice's widest gap in each rate, among segments with at least 30 rows behind the rate."""
    if not slice_results:
        return Analysis({})
    rates = _TWO_CLASS_RATES if context.classes.is_binary else ("accuracy",)
    gaps = {
        result.name: {
            rate: gap for rate in rates if (gap := _widest_gap(result.statistics(rate), context.spec.confidence))
        }
        for result in slice_results
    }
    return Analysis({"slice_gaps": gaps})


def _widest_gap(statistics: dict[str, Statistic], confidence: float) -> SliceGap | None:
    large = {name: statistic for name, statistic in statistics.items() if statistic.size >= _LEAST_ROWS}
    if len(large) < 2:
        return None
    lowest, *_, highest = sorted(large, key=lambda name: large[name].value)
    top, bottom = large[highest], large[lowest]
    # The two ends were picked from many, so the interval is widened for every pair that could have been.
    z = critical(1 - (1 - confidence) / math.comb(len(large), 2))
    low, high = difference_limits((top.value, *top.limits(z)), (bottom.value, *bottom.limits(z)))
    return {
        "highest": highest,
        "lowest": lowest,
        "difference": {"value": top.value - bottom.value, "low": low, "high": high, "method": "Newcombe, Bonferroni"},
        "ratio": bottom.value / top.value if top.value else None,
    }
