"""How many rows were left out, and why."""

from reportgen.core.cases import Study
from reportgen.findings import Finding, note, warning
from reportgen.wording import counted, joined, percent

_LARGE_SHARE = 0.05


def check(study: Study) -> list[Finding]:
    """Return a finding if any row was left out."""
    if not study.dropped:
        return []
    dropped = sum(study.dropped.values())
    kept = sum(sum(sizes.values()) for sizes in study.class_counts.values())
    share = dropped / (dropped + kept)
    reasons = joined([f"{rows:,} with {reason}" for reason, rows in study.dropped.items()])
    text = (
        f"{counted(dropped)} ({percent(share)}) left out: {reasons}. If they differ from the rest, the results do not "
        "speak for them; check where they come from."
    )
    return [warning("rows_dropped", text) if share > _LARGE_SHARE else note("rows_dropped", text)]
