"""Leaks through the features: test rows that repeat training rows, and a feature that gives the answer away."""

from reportgen.analysis.leakage import copies, giveaways
from reportgen.core.cases import ModelCases, RowsCase
from reportgen.findings import Finding


def check(model: ModelCases) -> list[Finding]:
    """Return warnings on the features of a model that has some."""
    test, train = model.test, model.on("train")
    assert isinstance(test, RowsCase) and isinstance(train, RowsCase | None)
    findings = giveaways.check(train or test)
    if train is not None:
        findings += copies.check(train, test)
    return findings
