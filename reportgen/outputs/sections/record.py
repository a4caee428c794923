"""What an auditor needs: the data, spec and software behind the numbers."""

from dataclasses import dataclass

import yaml

from reportgen.outputs.sections.base import Section
from reportgen.outputs.view import View
from reportgen.results.provenance import InputRecord

_MOST_CHARACTERS = 20_000
_MOST_INPUTS = 20


@dataclass(frozen=True)
class RecordSection(Section):
    """`spec` is YAML, as are the parameters and features of the `estimators`, which are by model."""

    is_of_one_model = False
    inputs: list[InputRecord]
    unlisted_inputs: int
    spec: str
    estimators: dict[str, str]


def section(view: View) -> RecordSection:
    """Return the provenance, cut to what a page can hold."""
    provenance = view.results["provenance"]
    return RecordSection(
        "Record",
        "The data, spec and software that gave these numbers. No row of the data is kept.",
        inputs=provenance["inputs"][:_MOST_INPUTS],
        unlisted_inputs=len(provenance["inputs"][_MOST_INPUTS:]),
        spec=_as_yaml(provenance["spec"]),
        estimators={name: _as_yaml(model) for name, model in provenance["models"].items() if "estimator" in model},
    )


def _as_yaml(value: object) -> str:
    dumper = getattr(yaml, "CSafeDumper", yaml.SafeDumper)
    text = yaml.dump(value, Dumper=dumper, sort_keys=False, allow_unicode=True, default_flow_style=None, width=90)
    text = text.strip()
    return text if len(text) <= _MOST_CHARACTERS else text[:_MOST_CHARACTERS] + "\n# … the rest is in the JSON"
