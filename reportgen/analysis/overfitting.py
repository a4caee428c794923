"""Whether a model does far better on the rows that it learnt from."""

from reportgen.findings import Finding, warning
from reportgen.results.estimates import value_in
from reportgen.results.model import PerformanceBlock
from reportgen.stats.metrics import METRICS
from reportgen.wording import amount, number

_LEAST_GAP = 0.05


def check(performance: PerformanceBlock) -> list[Finding]:
    """Return a warning if a figure is over 0.05 higher on the training rows, and the two intervals do not meet."""
    if "train" not in performance:
        return []
    train, test = performance["train"], performance["test"]
    for name in ("roc_auc", "balanced_accuracy"):
        seen, unseen = value_in(train, name), value_in(test, name)
        if seen is None or unseen is None:
            continue
        if seen - unseen > _LEAST_GAP and train["metrics"][name]["low"] > test["metrics"][name]["high"]:
            metric = METRICS[name]
            text = (
                f"{metric.label} is {number(seen, metric.percent)} on the training rows but "
                f"{number(unseen, metric.percent)} on the test rows, {amount(seen - unseen, metric.percent)} lower. "
                "The model has partly memorised its training rows; trust only the test figures, and try a simpler "
                "model or more data."
            )
            return [warning("overfit", text)]
    return []
