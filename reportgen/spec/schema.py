"""The spec: every key, its default, and which keys go together."""

from dataclasses import dataclass
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import BeforeValidator, Field, PlainValidator, TypeAdapter, model_validator

from reportgen import limits
from reportgen.errors import listed, quoted, suggestion
from reportgen.spec.base import SpecPart
from reportgen.spec.model import ModelSpec
from reportgen.spec.values import Label, Lowered, MetricName, Number, Seed, Share, Text, Texts, Whole, as_list, text
from reportgen.stats.metrics import METRICS

Part = Literal["train", "validation", "test"]
PARTS: tuple[Part, ...] = get_args(Part)
SectionName = Literal[
    "confusion", "classification", "ranking", "threshold", "calibration", "cross_validation", "comparison", "slices",
    "record", "glossary",
]  # fmt: skip


@dataclass(frozen=True)
class DataSpec:
    """One table as the spec gives it: a path, a glob, a list of these, a bundled data set or a table in memory."""

    given: Any
    part: Part | None = None  # None if the spec does not say which part the rows are
    name: str | None = None  # what the report calls these rows, if they are a part

    @property
    def key(self) -> tuple[str, ...]:
        """Where the spec gives it, if it is data of the main table."""
        return ("data",) if self.part is None else ("data", self.part)


class AboutSpec(SpecPart):
    description: Text | None = Field(None, description="What the model does.")
    owner: Text | None = Field(None, description="Who answers for it.")
    version: Text | None = Field(None, description="The model's version, which `reportgen index` lists.")
    intended_use: Text | None = Field(None, description="What it is for.")
    limitations: Text | None = Field(None, description="Where it should not be used.")
    rationale: Text | None = Field(None, description="Why these metrics, costs and thresholds.")
    reviewed_by: Text | None = Field(None, description="Who reviewed it.")


class ReadSpec(SpecPart):
    separator: str | None = Field(None, description="The one character between cells.")
    decimal: Literal[".", ","] | None = Field(None, description="The decimal mark.")
    encoding: Text | None = Field(None, description="A text encoding other than UTF-8, UTF-16 or Windows-1252.")
    sheet: Text | None = Field(None, description="The worksheet's name.")
    missing_values: Texts = Field([], description="Further spellings of a missing value.")
    date_order: Literal["day_first", "month_first"] | None = Field(None, description="How to read 01/02/2024.")

    @property
    def delimiter(self) -> str | None:
        return "\t" if self.separator in ("\\t", "tab") else self.separator

    @model_validator(mode="after")
    def _usable(self) -> Self:
        if self.delimiter is not None and (len(self.delimiter.encode()) != 1 or self.delimiter in '"\r\n\0'):
            raise ValueError(
                f'`separator` must be one character, such as ";" or "\\t"; found {quoted(self.separator)}.'
            )
        try:
            "".encode(self.encoding or "utf-8")
        except LookupError:
            raise ValueError(f"there is no encoding {quoted(self.encoding)}. Try utf-8, cp1252 or shift_jis.") from None
        return self


class FeaturesSpec(SpecPart):
    include: Texts | None = Field(None, description="The columns to use; a plain list means the same.")
    exclude: Texts = Field([], description="Columns to leave out.")


class SplitSpec(SpecPart):
    test: Share | None = Field(None, description="The share of all rows held out for testing.")
    validation: Share | None = Field(None, description="The share of all rows held out to settle a threshold.")
    seed: Seed | None = Field(None, description="Default: the spec's `seed`.")
    stratify: bool = Field(True, description="Keep the class shares in every part.")
    column: Text | None = Field(None, description="A column that says train, validation or test.")
    order_by: Text | None = Field(None, description="A time column: the latest rows are the test rows.")

    @model_validator(mode="after")
    def _coherent(self) -> Self:
        if self.column is not None and self.test is not None:
            raise ValueError("give `column` or `test`, not both.")
        if (self.test or 0) + (self.validation or 0) >= 1:
            raise ValueError("`test` and `validation` are shares of the whole, and must leave rows to train on.")
        return self


class CrossValidationSpec(SpecPart):
    folds: Whole = Field(5, ge=2, description="The number of folds.")
    repeats: Whole = Field(1, ge=1, description="How many times to reshuffle and repeat.")
    metric: MetricName | None = Field(None, description="What picks the best candidate; `roc_auc` if there are scores.")
    seed: Seed | None = Field(None, description="Default: the spec's `seed`.")
    stratify: bool = Field(True, description="Keep the class shares in every fold.")
    column: Text | None = Field(None, description="A column that names each row's fold.")

    @model_validator(mode="after")
    def _coherent(self) -> Self:
        if self.column is not None and {"folds", "repeats"} & self.model_fields_set:
            raise ValueError("`column` names the folds, so `folds` and `repeats` do not apply.")
        if self.metric and METRICS[self.metric].best is None:
            raise ValueError(f"{self.metric} is neither good nor bad, so it cannot pick a candidate.")
        return self


def _gate_slice(given: Any) -> dict[str, str | None]:
    chosen = given if isinstance(given, dict) else dict.fromkeys(map(str, as_list(given)))
    if not chosen or any(isinstance(value, list | dict) for value in chosen.values()):
        raise ValueError("give a column, a list of columns, or {column: value}.")
    return {text(column): text(value) for column, value in chosen.items()}


GateSlice = Annotated[
    dict[str, str | None], PlainValidator(_gate_slice, json_schema_input_type=str | list[str] | dict[str, Text])
]


class GateSpec(SpecPart):
    metric: MetricName = Field(description="The metric to check.")
    min: Number | None = Field(None, description="The least that passes.")
    max: Number | None = Field(None, description="The most that passes.")
    max_regression: Number | None = Field(
        None, ge=0, description="How much worse than the baseline report, else the other models, still passes."
    )
    bound: Annotated[Literal["value", "interval"], Lowered] = Field(
        "value", description="With `interval`, the whole interval must clear the limit."
    )
    label: Text | None = Field(None, alias="class", description="Check this class against the rest.")
    slice: GateSlice | None = Field(None, description="Check each value of a column, or `{column: value}`.")
    min_rows: Whole = Field(1, ge=1, description="Skip slice values with fewer rows.")

    @model_validator(mode="after")
    def _coherent(self) -> Self:
        metric = METRICS[self.metric]
        if self.min is self.max is self.max_regression is None:
            raise ValueError("a gate needs `min`, `max` or `max_regression`.")
        if self.min is not None and self.max is not None and self.min > self.max:
            raise ValueError("`min` is above `max`, so nothing could pass.")
        if (metric.percent or "roc_auc" in self.metric) and any(
            limit is not None and limit > 1 for limit in (self.min, self.max, self.max_regression)
        ):
            raise ValueError(f"{self.metric} runs from 0 to 1. Write 0.8 or 80%, not 80.")
        if self.max_regression is not None and metric.best is None:
            raise ValueError(f"{self.metric} is neither good nor bad, so it cannot regress. Use `min` or `max`.")
        if self.label is not None and metric.per_class is None:
            raise ValueError(f"{self.metric} has no value per class. Remove `class`, or use recall, precision or f1.")
        if "min_rows" in self.model_fields_set and self.slice is None:
            raise ValueError("`min_rows` applies to a gate with a `slice`.")
        return self


class SectionsSpec(SpecPart):
    omit: Annotated[list[SectionName], BeforeValidator(as_list)] = Field([], description="Sections to leave out.")


def _classes(given: Any) -> Any:
    pairs = given.items() if isinstance(given, dict) else [(label, label) for label in as_list(given)]
    names = {str(text(label)): label if name is None else name for label, name in pairs}
    if len(names) < len(pairs) or len({str(name) for name in names.values()}) < len(names):
        raise ValueError("a class or display name is listed twice.")
    if len(names) > limits.CLASSES:
        raise ValueError(f"there are {len(names):,} classes; the limit is {limits.CLASSES:,}.")
    return names


def _data(given: Any) -> Any:
    if isinstance(given, dict):
        for key in given.keys() - set(PARTS):
            raise ValueError(f"unknown key {quoted(key)}. {suggestion(str(key), PARTS, 'keys')}")
        if "test" not in given:
            raise ValueError("name the `test` data; or give one file, and let `split` cut it.")
    return given


def _target(given: Any) -> Any:
    if isinstance(given, list):
        raise ValueError("several target columns make a multi-label problem; reportgen takes one label per row.")
    return text(given)


class OutcomeCostsSpec(SpecPart):
    """For two classes, the cost of each outcome. One that is not given costs nothing."""

    false_positive: Number
    false_negative: Number
    true_positive: Number | None = None
    true_negative: Number | None = None


CostsByClass = dict[Text, dict[Text, Number]]  # actual: predicted: cost


def _costs(given: Any) -> OutcomeCostsSpec | CostsByClass:
    if not isinstance(given, dict) or any(isinstance(value, dict) for value in given.values()):
        return TypeAdapter(CostsByClass).validate_python(given)
    for key in given.keys() - set(OutcomeCostsSpec.key_names()):
        raise ValueError(f"unknown key {quoted(key)}. {suggestion(str(key), OutcomeCostsSpec.key_names(), 'keys')}")
    if given.get("false_positive") is None or given.get("false_negative") is None:
        raise ValueError("give both `false_positive` and `false_negative`, or {ACTUAL: {PREDICTED: cost}}.")
    return OutcomeCostsSpec.model_validate(given)


def _amounts(costs: OutcomeCostsSpec | CostsByClass) -> list[float | None]:
    if isinstance(costs, OutcomeCostsSpec):
        return list(costs.model_dump().values())
    return [cost for row in costs.values() for cost in row.values()]


Costs = Annotated[
    OutcomeCostsSpec | CostsByClass, PlainValidator(_costs, json_schema_input_type=dict[str, float | dict[str, float]])
]
Classes = Annotated[dict[Label, Label], BeforeValidator(_classes, json_schema_input_type=list[Text] | dict[str, Text])]
Data = Annotated[Any, BeforeValidator(_data, json_schema_input_type=str | list[str] | dict[str, str])]
FeatureChoice = Annotated[
    FeaturesSpec,
    BeforeValidator(
        lambda given: given if isinstance(given, dict) else {"include": given},
        json_schema_input_type=FeaturesSpec | list[str],
    ),
]
Slices = Annotated[list[Annotated[Texts, Field(min_length=1)]], BeforeValidator(as_list)]


class Spec(SpecPart):
    """A reportgen spec."""

    title: Text | None = Field(None, description="The report's title.")
    about: AboutSpec | None = Field(None, description="The author's own words, shown as a model card.")
    data: Data = Field(description="A file, glob or folder; `{train:, validation:, test:}`; or `sklearn:NAME`.")
    read: ReadSpec = Field(default_factory=ReadSpec.model_construct, description="Overrides for how files are read.")
    id: Text | None = Field(None, description="The column that joins a model's own `data` to these rows.")
    target: Annotated[str, BeforeValidator(_target)] = Field(description="The column of actual labels.")
    classes: Classes | None = Field(None, description="The classes in order, or value -> display name.")
    positive: Text | None = Field(None, description="Of two classes, the one to detect.")
    count: Text | None = Field(None, description="A column: each row stands for that many identical rows.")
    weight: Text | None = Field(None, description="A column of sampling weights.")
    group: Text | None = Field(None, description="A column of rows that belong together and are never split apart.")
    missing: Annotated[Literal["error", "drop"], Lowered] = Field(
        "error", description="What to do with rows that lack a target, score or prediction."
    )
    features: FeatureChoice | None = Field(None, description="Default: every column that has no other role.")
    split: SplitSpec | None = Field(None, description="How rows divide into training, validation and test.")
    cross_validation: CrossValidationSpec | None = Field(None, description="Folds of the training rows.")
    costs: Costs | None = Field(
        None, description="`{false_positive:, false_negative:}`, or `{ACTUAL: {PREDICTED: cost}}`."
    )
    slices: Slices = Field([], description="Columns to break the results down by; a list is an intersection.")
    min_slice_rows: Whole = Field(5, ge=1, description="Slice values with fewer test rows are pooled as `(other)`.")
    gates: Annotated[list[GateSpec], BeforeValidator(as_list)] = Field(
        [], description="Checks that decide the exit status."
    )
    baseline: Text | None = Field(None, description="An earlier report to compare with.")
    sections: SectionsSpec | None = Field(None, description="What the page shows.")
    confidence: Number = Field(0.95, ge=0.5, lt=1, description="The level of every interval.")
    seed: Seed = Field(0, description="Fills every seed and `random_state` that is not set.")
    model: ModelSpec | None = Field(None, description="The one model, which is named `model`.")
    models: dict[Label, ModelSpec] = Field({}, description="Several models by name. The first is under review.")

    @property
    def named_models(self) -> dict[str, ModelSpec]:
        return {"model": self.model} if self.model else self.models

    @property
    def data_names_parts(self) -> bool:
        """Whether `data` says which rows are the test rows, as `{train:, test:}` does."""
        return type(self.data) is dict

    @property
    def sources(self) -> list[DataSpec]:
        """The main table's data: each part that `data` names, in the order of PARTS, or else the one undivided."""
        if not self.data_names_parts:
            return [DataSpec(self.data)]
        return [DataSpec(self.data[part], part, name=part) for part in PARTS if part in self.data]

    def has_data_for(self, part: Part) -> bool:
        """Whether `data` names the rows of this part."""
        return any(data.part == part for data in self.sources)

    @property
    def features_or_default(self) -> FeaturesSpec:
        """The `features` key or, without one, its defaults."""
        return self.features or FeaturesSpec.model_construct()

    @property
    def slice_columns(self) -> list[tuple[str, ...]]:
        """The slices to evaluate: those listed, then those that only a gate names."""
        wanted = [*map(tuple, self.slices), *(tuple(gate.slice) for gate in self.gates if gate.slice)]
        distinct: dict[frozenset[str], tuple[str, ...]] = {}
        for columns in wanted:
            distinct.setdefault(frozenset(column.casefold() for column in columns), columns)
        return list(distinct.values())

    @property
    def fold_column(self) -> str | None:
        return self.folds_or_default.column

    @property
    def split_or_default(self) -> SplitSpec:
        return self.split or SplitSpec.model_construct()

    @property
    def folds_or_default(self) -> CrossValidationSpec:
        return self.cross_validation or CrossValidationSpec.model_construct()

    @model_validator(mode="after")
    def _coherent(self) -> Self:
        if bool(self.model) == bool(self.models):
            raise ValueError("give `model:` for one model, such as `model: {score: COLUMN}`, or `models:` for several.")
        models, split, folds = self.named_models, self.split_or_default, self.folds_or_default
        if self.id is None and (joined := [name for name, model in models.items() if model.data is not None]):
            raise ValueError(f"{listed(joined)} has its own `data`. Add `id:`, the column that matches its rows.")
        if self.data_names_parts and (split.test or split.column):
            raise ValueError("`data` names the test rows already. Remove `split.test` and `split.column`.")
        if split.validation and self.has_data_for("validation"):
            raise ValueError("`data` names the validation rows already. Remove `split.validation`.")
        if self.cross_validation and not folds.column and all(model.has_columns for model in models.values()):
            raise ValueError("saved predictions cannot be refitted. Name their folds: `cross_validation: {column: }`.")
        if split.order_by and folds.repeats > 1:
            raise ValueError("folds that run forward in time are the same each time. Remove `repeats`.")
        if (fits := max(model.candidates for model in models.values()) * folds.folds * folds.repeats) > limits.FITS:
            raise ValueError(f"the grid and folds ask for {fits:,} fits; the limit is {limits.FITS:,}.")
        if self.costs is not None and not any(_amounts(self.costs)):
            raise ValueError("every entry of `costs` is 0. Give the mistakes a cost, or remove the key.")
        return self
