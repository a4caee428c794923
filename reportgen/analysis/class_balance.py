"""How the test rows divide among the classes, and what that does to the figures."""

from collections.abc import Iterator

from reportgen.analysis.base import Analysis
from reportgen.core.context import Context
from reportgen.findings import Finding, note, warning
from reportgen.results.estimates import Evaluation
from reportgen.results.report import Majority
from reportgen.wording import counted, joined, percent

_FEW_ROWS = 30
_RARE_SHARE_OF_EVEN = 0.2


def analyse(context: Context, test: Evaluation) -> Analysis[Majority]:
    """Return the largest class, and findings on classes that are rare, small or absent."""
    findings = [*_imbalanced(context, test), *_few_examples(context, test), *_class_without_rows(context, test)]
    return Analysis(majority(test), findings)


def majority(test: Evaluation) -> Majority:
    """Return the largest class, and the accuracy of always answering it."""
    label = max(test["per_class"], key=lambda name: test["per_class"][name]["support"])
    return {"class": label, "accuracy": min(test["per_class"][label]["support"] / test["rows"], 1.0)}


def shown_classes(context: Context, labels: list[str]) -> str:
    """Return the first few classes' names as a phrase, with the number of the rest."""
    return joined([context.classes.shown(label) for label in labels])


def _imbalanced(context: Context, test: Evaluation) -> Iterator[Finding]:
    shares = {label: result["support"] / test["rows"] for label, result in test["per_class"].items()}
    limit = _RARE_SHARE_OF_EVEN / len(shares)
    rare = sorted((label for label in shares if 0 < shares[label] < limit), key=lambda label: shares[label])
    if not rare:
        return
    size = f"is only {percent(shares[rare[0]])}" if len(rare) == 1 else f"are each under {percent(limit)}"
    yield note(
        "imbalanced",
        f"{shown_classes(context, rare)} {size} of the test rows, so accuracy says little here. Judge the model by "
        f"{'its cost' if context.costs else 'recall and precision'}.",
    )


def _few_examples(context: Context, test: Evaluation) -> Iterator[Finding]:
    rows = {label: result["rows"] for label, result in test["per_class"].items()}
    small = sorted((label for label in rows if rows[label] < _FEW_ROWS), key=lambda label: rows[label])
    if not small:
        return
    if len(small) > 1:
        size = f"each have under {_FEW_ROWS} test rows"
    elif rows[small[0]]:
        size = f"has only {counted(rows[small[0]], 'test row')}"
    else:
        size = "has 0 test rows"
    text = (
        f"{shown_classes(context, small)} {size}, so chance alone can move the figures a lot. Go by the intervals, "
        "and test on more rows."
    )
    moves_the_headline = context.classes.is_binary or 2 * len(small) > len(rows)
    yield warning("few_examples", text) if moves_the_headline else note("few_examples", text)


def _class_without_rows(context: Context, test: Evaluation) -> Iterator[Finding]:
    absent = [label for label, result in test["per_class"].items() if not result["support"]]
    if absent and not context.classes.is_binary:
        yield note(
            "class_without_rows",
            f"No test row is {shown_classes(context, absent)}. The AUC averages and balanced accuracy leave such "
            "classes out.",
        )
