"""The first stage: from a spec to a plan of what will be read and run, before any row is loaded."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from reportgen.analysis import baseline
from reportgen.errors import InputError
from reportgen.inputs.columns import ColumnChoice, choose_columns
from reportgen.inputs.files import File, one_file
from reportgen.inputs.opening import require_typed_columns
from reportgen.models.trust import Trust
from reportgen.outputs.archive import read_report
from reportgen.results.comparison import Baseline
from reportgen.spec.load import LoadedSpec
from reportgen.spec.model import ModelSpec

if TYPE_CHECKING:
    from reportgen.models.fitted_model import FittedModel


@dataclass(frozen=True)
class Options:
    """What the caller decides, and a spec cannot."""

    trust: Trust = field(default_factory=Trust)
    jobs: int | None = None
    dask: str | None = None
    baseline: Path | Baseline | None = None  # a report, or what a later one keeps of it


@dataclass(frozen=True)
class Plan:
    """A spec with its files found, their headers checked, and its fitted models and baseline loaded."""

    loaded: LoadedSpec
    options: Options
    columns: ColumnChoice
    fitted: dict[str, "FittedModel"]  # the models that are evaluated as they are, by name
    baseline: Baseline | None
    paths: list[Path]  # every input, none of which an output may replace

    @property
    def runs_models(self) -> bool:
        """Whether any model must be asked or trained, and so needs features."""
        return not all(model.has_columns for model in self.loaded.spec.named_models.values())

    @property
    def trains(self) -> bool:
        """Whether any model is trained here."""
        models = self.loaded.spec.named_models
        return any(not model.has_columns and name not in self.fitted for name, model in models.items())


def make_plan(loaded: LoadedSpec, options: Options) -> Plan:
    """Return the plan for a spec, or refuse whatever its files and their headers show to be wrong."""
    baseline_path = _baseline_path(loaded, options)
    if baseline_path is not None:
        earlier: Baseline | None = _read_baseline(baseline_path, loaded)
    else:
        earlier = None if isinstance(options.baseline, Path) else options.baseline
    with_features = {name: model for name, model in loaded.spec.named_models.items() if not model.has_columns}
    fitted = _fitted_models(loaded, with_features, options.trust) if with_features else {}
    feature_names = {name: fitted[name].feature_names if name in fitted else None for name in with_features}
    columns = choose_columns(loaded, feature_names)
    require_typed_columns(loaded, columns.main.sources)
    files = [*columns.files, *(file for model in fitted.values() for file in model.files)]
    paths = [path for path in (loaded.path, baseline_path) if path] + [file.path for file in files]
    return Plan(loaded, options, columns, fitted, earlier, paths)


def _fitted_models(loaded: LoadedSpec, with_features: dict[str, ModelSpec], trust: Trust) -> dict[str, "FittedModel"]:
    from reportgen.models.loading import is_fitted, load_fitted  # saved predictions need no adapter

    fitted = {
        name: load_fitted(loaded, name, trust).with_labels(model.labels, loaded.model_at(name, "labels"))
        for name, model in with_features.items()
        if model.file is not None or (is_fitted(model.estimator) and not model.training_keys)
    }
    for name in with_features.keys() - fitted.keys():
        _refuse_keys_of_saved_models(loaded, name)
    return fitted


def _refuse_keys_of_saved_models(loaded: LoadedSpec, name: str) -> None:
    for key in ("labels", "score_kind"):
        if key in loaded.spec.named_models[name].model_fields_set:
            raise InputError(f"{loaded.model_at(name, key)}: a model that is trained here needs no `{key}`. Remove it.")


def _baseline_path(loaded: LoadedSpec, options: Options) -> Path | None:
    if options.baseline is None and loaded.spec.baseline is not None:
        return one_file(loaded.spec.baseline, loaded.folder, loaded.at("baseline")).path
    return options.baseline if isinstance(options.baseline, Path) else None


def _read_baseline(path: Path, loaded: LoadedSpec) -> Baseline:
    file = File.watched(path, path.name)
    stored = read_report(path)
    if not stored.is_intact:
        raise InputError(f"{path} was changed after it was built, so it cannot be a baseline. Use the original.")
    return baseline.kept_of(stored.results, file.sha256(), loaded.spec)
