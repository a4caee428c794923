"""The spec's top level: every key, its default, and which keys go together."""

from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, ConfigDict, Field, model_validator

from reportgen import limits
from reportgen.errors import listed
from reportgen.spec.base import SpecPart
from reportgen.spec.costs import CostsField, is_free
from reportgen.spec.data import PARTS, DataField, DataSpec, FeaturesField, FeaturesSpec, Part, ReadSpec
from reportgen.spec.gates import GateSpec
from reportgen.spec.model import ModelSpec
from reportgen.spec.splitting import CrossValidationSpec, SplitSpec
from reportgen.spec.values import Label, Lowered, Number, Seed, Text, Texts, Whole, as_list, text

SectionName = Literal[
    "confusion", "classification", "ranking", "threshold", "calibration", "cross_validation", "comparison", "slices",
    "record", "glossary",
]  # fmt: skip


class AboutSpec(SpecPart):
    """`about`: the author's account of the model."""

    description: Text | None = Field(None, description="What the model does.")
    owner: Text | None = Field(None, description="Who answers for it.")
    version: Text | None = Field(None, description="The model's version, which `reportgen index` lists.")
    intended_use: Text | None = Field(None, description="What it is for.")
    limitations: Text | None = Field(None, description="Where it should not be used.")
    rationale: Text | None = Field(None, description="Why these metrics, costs and thresholds.")
    reviewed_by: Text | None = Field(None, description="Who reviewed it.")


class SectionsSpec(SpecPart):
    """`sections`: what the page shows."""

    omit: Annotated[list[SectionName], BeforeValidator(as_list)] = Field([], description="Sections to leave out.")


def _classes(given: Any) -> Any:
    pairs = given.items() if isinstance(given, dict) else [(label, label) for label in as_list(given)]
    names = {str(text(label)): label if name is None else name for label, name in pairs}
    if len(names) < len(pairs) or len({str(name) for name in names.values()}) < len(names):
        raise ValueError("a class or display name is listed twice.")
    if len(names) > limits.CLASSES:
        raise ValueError(f"there are {len(names):,} classes; the limit is {limits.CLASSES:,}.")
    return names


def _target(given: Any) -> Any:
    if isinstance(given, list):
        raise ValueError("several target columns make a multi-label problem; reportgen takes one label per row.")
    return text(given)


ClassesField = Annotated[
    dict[Label, Label], BeforeValidator(_classes, json_schema_input_type=list[Text] | dict[str, Text])
]
SlicesField = Annotated[list[Annotated[Texts, Field(min_length=1)]], BeforeValidator(as_list)]


class Spec(SpecPart):
    """A reportgen spec."""

    model_config = ConfigDict(json_schema_extra=None)  # this docstring does describe the schema

    title: Text | None = Field(None, description="The report's title.")
    about: AboutSpec | None = Field(None, description="The author's own words, shown as a model card.")
    data: DataField = Field(description="A file, glob or folder; `{train:, validation:, test:}`; or `sklearn:NAME`.")
    read: ReadSpec = Field(default_factory=ReadSpec.model_construct, description="Overrides for how files are read.")
    id: Text | None = Field(None, description="The column that joins a model's own `data` to these rows.")
    target: Annotated[str, BeforeValidator(_target)] = Field(description="The column of actual labels.")
    classes: ClassesField | None = Field(None, description="The classes in order, or value -> display name.")
    positive: Text | None = Field(None, description="Of two classes, the one to detect.")
    count: Text | None = Field(None, description="A column: each row stands for that many identical rows.")
    weight: Text | None = Field(None, description="A column of sampling weights.")
    group: Text | None = Field(None, description="A column of rows that belong together and are never split apart.")
    missing: Annotated[Literal["error", "drop"], Lowered] = Field(
        "error", description="What to do with rows that lack a target, score or prediction."
    )
    features: FeaturesField | None = Field(None, description="Default: every column that has no other role.")
    split: SplitSpec | None = Field(None, description="How rows divide into training, validation and test.")
    cross_validation: CrossValidationSpec | None = Field(None, description="Folds of the training rows.")
    costs: CostsField | None = Field(
        None, description="`{false_positive:, false_negative:}`, or `{ACTUAL: {PREDICTED: cost}}`."
    )
    slices: SlicesField = Field([], description="Columns to break the results down by; a list is an intersection.")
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
        """The models by name, whether the spec has `model` or `models`. The first is under review."""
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
        """The column that names each row's fold, if there is one."""
        return self.folds_or_default.column

    @property
    def split_or_default(self) -> SplitSpec:
        """The `split` key or, without one, its defaults."""
        return self.split or SplitSpec.model_construct()

    @property
    def folds_or_default(self) -> CrossValidationSpec:
        """The `cross_validation` key or, without one, its defaults."""
        return self.cross_validation or CrossValidationSpec.model_construct()

    @model_validator(mode="after")
    def _coherent(self) -> Self:
        self._check_models()
        self._check_split()
        self._check_folds()
        if self.costs is not None and is_free(self.costs):
            raise ValueError("every entry of `costs` is 0. Give the mistakes a cost, or remove the key.")
        return self

    def _check_models(self) -> None:
        if bool(self.model) == bool(self.models):
            raise ValueError("give `model:` for one model, such as `model: {score: COLUMN}`, or `models:` for several.")
        joined = [name for name, model in self.named_models.items() if model.data is not None]
        if joined and self.id is None:
            raise ValueError(f"{listed(joined)} has its own `data`. Add `id:`, the column that matches its rows.")

    def _check_split(self) -> None:
        split = self.split_or_default
        if self.data_names_parts and (split.test or split.column):
            raise ValueError("`data` names the test rows already. Remove `split.test` and `split.column`.")
        if split.validation and self.has_data_for("validation"):
            raise ValueError("`data` names the validation rows already. Remove `split.validation`.")

    def _check_folds(self) -> None:
        models, folds = self.named_models.values(), self.folds_or_default
        if self.cross_validation and not folds.column and all(model.has_columns for model in models):
            raise ValueError("saved predictions cannot be refitted. Name their folds: `cross_validation: {column: }`.")
        if self.split_or_default.order_by and folds.repeats > 1:
            raise ValueError("folds that run forward in time are the same each time. Remove `repeats`.")
        fits = max(model.candidates for model in models) * folds.folds * folds.repeats
        if fits > limits.FITS:
            raise ValueError(f"the grid and folds ask for {fits:,} fits; the limit is {limits.FITS:,}.")
