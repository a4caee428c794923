"""The question that a report answers: the spec, with its classes and costs resolved against the data."""

from dataclasses import dataclass, replace

from reportgen.core.classes import Classes
from reportgen.errors import InputError
from reportgen.results.comparison import CostTable
from reportgen.spec.costs import OutcomeCostsSpec
from reportgen.spec.load import LoadedSpec
from reportgen.spec.schema import Spec
from reportgen.stats.sample import ScoreKind, Task

Costs = dict[tuple[int, int], float]  # by actual and predicted class code


@dataclass(frozen=True)
class Context:
    """What every analysis shares, whichever model and rows it looks at."""

    loaded: LoadedSpec
    classes: Classes
    costs: Costs | None

    @classmethod
    def of(cls, loaded: LoadedSpec, classes: Classes) -> "Context":
        """Return the context, or refuse costs that do not fit the classes."""
        return cls(loaded, classes, _costs(loaded, classes))

    @property
    def spec(self) -> Spec:
        """The validated spec."""
        return self.loaded.spec

    @property
    def reviewed(self) -> str:
        """The name of the model under review."""
        return next(iter(self.spec.named_models))

    @property
    def cost_table(self) -> CostTable | None:
        """The costs by the classes' names, as the results hold them."""
        table: CostTable = {}
        for (actual, predicted), cost in sorted((self.costs or {}).items()):
            table.setdefault(self.classes.names[actual], {})[self.classes.names[predicted]] = cost
        return table or None

    def task(self, kind: ScoreKind | None, threshold: float | None = None) -> Task:
        """Return the task of a model with this kind of score, at this threshold."""
        task = Task(len(self.classes.names), len(self.classes.labels), self.classes.positive, costs=self.costs)
        return replace(task, kind=kind, threshold=threshold)


def _costs(loaded: LoadedSpec, classes: Classes) -> Costs | None:
    costs, at = loaded.spec.costs, loaded.at("costs")
    if costs is None:
        return None
    if isinstance(costs, OutcomeCostsSpec):
        return _outcome_costs(costs, classes, at)
    return {
        (classes.require(actual, at, "the cost's label"), classes.require(predicted, at, "the cost's label")): cost
        for actual, row in costs.items()
        for predicted, cost in row.items()
    }


def _outcome_costs(costs: OutcomeCostsSpec, classes: Classes, at: str) -> Costs:
    if classes.positive is None:
        raise InputError(
            f"{at}: false positives and negatives need two classes. Write {{ACTUAL: {{PREDICTED: cost}}}}."
        )
    yes, no = classes.positive, 1 - classes.positive
    cells = {
        (yes, yes): costs.true_positive,
        (no, yes): costs.false_positive,
        (yes, no): costs.false_negative,
        (no, no): costs.true_negative,
    }
    return {cell: cost for cell, cost in cells.items() if cost is not None}
