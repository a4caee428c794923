"""The Python API. The command line goes through the same functions."""

import contextlib
import os
from collections.abc import Iterable
from concurrent.futures import Executor
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from reportgen import host, pipeline
from reportgen.arguments import spec_of_arrays
from reportgen.errors import InputError
from reportgen.models.trust import Trust
from reportgen.outputs import page, summaries, user_templates, writing
from reportgen.outputs.view import OutputSettings, View
from reportgen.planning import Options, Plan, make_plan
from reportgen.results import report as record
from reportgen.spec.load import LoadedSpec, SpecSource, load_spec

PathLike = str | os.PathLike[str]


@dataclass(repr=False)
class Report:
    """`results` is what `--json` writes. No figure is drawn until the page or the email is asked for."""

    results: record.Results
    settings: OutputSettings
    templates: Path | None = None
    inputs: list[Path] = field(default_factory=list)
    painter: Executor | None = None
    _html: str | None = None

    @property
    def _view(self) -> View:
        return View(self.results, self.settings)

    @property
    def passed(self) -> bool:
        """Whether every gate passed; True when there are none."""
        return record.passed(self.results)

    @property
    def html(self) -> str:
        """The page."""
        if self._html is None:
            with host.warning_filters_kept():
                self._html = page.render(self._view, self.templates, self.painter)
        return self._html

    @property
    def markdown(self) -> str:
        """The summary for a pull request."""
        return summaries.markdown(self._view, self.templates)

    @host.warning_filters_kept()
    def _email(self) -> bytes:
        from reportgen.outputs.mail import message

        return message(self._view, self.html, self.templates, self.painter)

    def save(
        self,
        path: PathLike | None = None,
        *,
        json: PathLike | None = None,
        markdown: PathLike | None = None,
        junit: PathLike | None = None,
        email: PathLike | None = None,
    ) -> None:
        """Write the page to `path`, and any other outputs: all of them or, on a fault, none. `-` is standard output."""
        if path is not None and Path(path).suffix.lower() in (".json", ".md", ".xml", ".eml", ".pdf"):
            raise InputError(
                f"{path}: the page is HTML. Ask for other formats by name: json, markdown, junit or email."
            )
        makers = [
            (path, lambda: self.html.encode()),
            (json, lambda: summaries.as_json(self.results)),
            (markdown, lambda: self.markdown.encode()),
            (junit, lambda: summaries.junit(self._view)),
            (email, self._email),
        ]
        wanted = [(Path(target), make) for target, make in makers if target is not None]
        if not wanted:
            raise InputError("Name a file to write, as in report.save('report.html').")
        writing.check([target for target, _ in wanted], self.inputs)
        writing.write_all({target: make() for target, make in wanted})

    def __repr__(self) -> str:
        return summaries.terminal(self._view)

    def _repr_html_(self) -> str:
        return page.framed(self.html, self.results["title"])


@host.warning_filters_kept()
def build(
    spec: SpecSource,
    *,
    baseline: PathLike | None = None,
    trust: bool = False,
    trust_types: Iterable[str] = (),
    jobs: int | None = None,
    dask: str | None = None,
    templates: PathLike | None = None,
) -> Report:
    """Evaluate a spec: a YAML file's path, or a dict whose `data` may be a DataFrame and `estimator` an object."""
    types = (trust_types,) if isinstance(trust_types, str) else tuple(trust_types)
    options = Options(Trust(trust, types), jobs, dask, None if baseline is None else Path(baseline))
    folder = None if templates is None else Path(templates)
    return report_on(plan_build(load_spec(spec), options, folder), folder)


def _settings_held(loaded: LoadedSpec, options: Options) -> contextlib.AbstractContextManager[object]:
    """Models and Dask depend on process-wide settings, so builds that use them take turns."""
    runs_models = not all(model.has_columns for model in loaded.spec.named_models.values())
    return host.settings_lock if runs_models or options.dask is not None else contextlib.nullcontext()


def plan_build(loaded: LoadedSpec, options: Options, templates: Path | None) -> Plan:
    """Return the plan for a spec. It names the inputs, so that outputs can be checked before the long work."""
    user_templates.check_templates(templates)
    with _settings_held(loaded, options):
        return make_plan(loaded, options)


def report_on(plan: Plan, templates: Path | None) -> Report:
    """Return the report that a plan gives."""
    with _settings_held(plan.loaded, plan.options):
        results = pipeline.run(plan)
    spec = plan.loaded.spec
    omitted_sections = frozenset(spec.sections.omit if spec.sections else ())
    settings = OutputSettings(omitted_sections, is_weighted=spec.weight is not None)
    inputs = [path.absolute() for path in plan.paths] + user_templates.template_files(templates)
    return Report(results, settings, templates, inputs)


@host.warning_filters_kept()
def evaluate(
    y_true: Any,
    *,
    score: Any = None,
    prediction: Any = None,
    scores: Any = None,
    score_kind: str | None = None,
    threshold: Any = None,
    count: Any = None,
    weight: Any = None,
    group: Any = None,
    slices: Any = None,
    **spec: Any,
) -> Report:
    """Evaluate arrays of one length, matched by position. Other keywords are keys of the spec.

    `scores` maps each class to its scores, or is a matrix whose columns follow `classes`.
    `slices` maps names to arrays, or is a DataFrame.
    """
    arrays = {"score": score, "prediction": prediction, "count": count, "weight": weight, "group": group}
    keys = spec_of_arrays(y_true, arrays, scores, slices, spec.get("classes"))
    model = keys["model"] | {"score_kind": score_kind, "threshold": threshold}
    return build({**spec, **keys, "model": model})
