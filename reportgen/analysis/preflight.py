"""Refuse, before the long work, whatever the analyses will not be able to do."""

from reportgen.analysis import decisions, pooling
from reportgen.analysis.gates import checks
from reportgen.core.context import Context
from reportgen.core.segments import Slice
from reportgen.results.comparison import Baseline
from reportgen.stats.sample import ScoreKind


def check_slices(context: Context, slices: list[Slice], baseline: Baseline | None) -> None:
    """Refuse slices that give rows away, and gates that do not fit the test rows' slices or the baseline."""
    pooling.refuse_identifiers(context.loaded, slices)
    checks.resolve_gates(context, slices, baseline)


def check_model(
    context: Context, name: str, kind: ScoreKind | None, baseline: Baseline | None, has_tuning_rows: bool
) -> None:
    """Refuse a threshold or a gate that a model with this kind of score cannot serve."""
    decisions.refuse_unusable(context, name, kind, has_tuning_rows)
    checks.refuse_unmet_needs(context, name, kind, has_baseline=baseline is not None)
