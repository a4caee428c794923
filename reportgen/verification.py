"""Check a stored report: is the page unaltered, and do the inputs still give its numbers?"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from reportgen.errors import quoted
from reportgen.outputs.archive import Damaged, read_report
from reportgen.results.report import Results

_MOST_LISTED = 20
# Sentences follow from the numbers, and other versions may word them otherwise.
_SENTENCES = {"verdict", "text", "name", "reason", "method", "scheme", "findings"}
_RECORDED_COUNTS = ("test_labels_sha256", "rows_dropped", "class_counts", "seeds")
# How many levels below each key hold the user's own names.
_NAMED_BY_USERS = {
    **dict.fromkeys(["models", "comparisons", "comparison_details", "per_class", "slice_gaps", "classes"], 1),
    **dict.fromkeys(["about", "display_names", "params", "resampled", "rows_dropped"], 1),
    **dict.fromkeys(["confusion", "slices", "costs", "class_counts"], 2),
}


@dataclass(frozen=True)
class Verification:
    passed: bool
    lines: list[str]


def verify(report: Path, spec: Path | None = None, options: Any = None) -> Verification:
    try:
        stored = read_report(report)
    except Damaged as error:
        return Verification(False, [f"FAILED: {error}"])
    if not stored.is_intact:
        cause = (
            " Its line ends were converted, as Git's autocrlf does; store it as binary." * stored.only_line_ends_changed
        )
        return Verification(
            False, [f"FAILED: {report} was changed after it was built: its digest does not match.{cause}"]
        )
    lines = [
        f"Unaltered: the page and results of {report} match their digest (built "
        f"{stored.results['provenance']['created']})."
    ]
    if spec is None:
        return Verification(True, lines)
    from reportgen import pipeline
    from reportgen.planning import Options, make_plan
    from reportgen.spec.load import load_spec

    options = replace(options or Options(), baseline=stored.results.get("baseline"))
    release = str(stored.results["provenance"]["versions"].get("reportgen"))
    fresh = pipeline.run(make_plan(replace(load_spec(spec), as_release_1=release.startswith("1.")), options))
    changes = list(_changes(stored.results, fresh))
    old, new = (results["provenance"]["versions"] for results in (stored.results, fresh))
    lines += [
        f"Note: {name} was {old[name]} and is now {new[name]}." for name in old if new.get(name, old[name]) != old[name]
    ]
    if not changes:
        return Verification(
            True, [*lines, "Reproduced: the inputs have the recorded hashes and give the same numbers."]
        )
    more = [f"  … and {len(changes) - _MOST_LISTED:,} more"] * (len(changes) > _MOST_LISTED)
    return Verification(
        False,
        [*lines, "FAILED: this differs from the report:", *(f"  {change}" for change in changes[:_MOST_LISTED]), *more],
    )


def _changes(stored: Results, fresh: Results) -> Iterator[str]:
    """With the same software everything must agree; with other software, every number."""
    old, new = stored["provenance"], fresh["provenance"]
    yield from _changed_inputs(stored, fresh)
    yield from differences(_without_locations(old["spec"]), _without_locations(new["spec"]), "spec")
    counts = [{key: record.get(key, "absent") for key in _RECORDED_COUNTS} for record in (old, new)]
    every_key = math.inf if old["versions"] == new["versions"] else 0
    yield from differences(stored | {"provenance": counts[0]}, fresh | {"provenance": counts[1]}, "", every_key)


def _without_locations(spec: Any) -> Any:
    if not isinstance(spec, dict):
        return spec
    return {key: _without_locations(item) for key, item in spec.items() if key not in ("data", "file", "baseline")}


def _changed_inputs(stored: Results, fresh: Results) -> Iterator[str]:
    """Files are matched by content, so that they may have moved."""
    old, new = (results["provenance"]["inputs"] for results in (stored, fresh))
    hashes = [{(entry["role"], entry["sha256"]) for entry in entries} for entries in (old, new)]
    lost = {entry["name"]: entry["sha256"] for entry in old if (entry["role"], entry["sha256"]) not in hashes[1]}
    for entry in new:
        if (entry["role"], entry["sha256"]) not in hashes[0]:
            was = lost.pop(entry["name"], None)
            yield f"input {entry['name']}: SHA-256 is {entry['sha256']}, " + (
                f"was {was}" if was else "which the report does not list"
            )
    yield from (f"input {name}: no longer read" for name in lost)
    rows = {entry["sha256"]: entry["rows"] for entry in new}
    for entry in old:
        if rows.get(entry["sha256"], entry["rows"]) != entry["rows"]:
            yield f"input {entry['name']}: has {rows[entry['sha256']]} rows, not the {entry['rows']} recorded"


def differences(old: Any, new: Any, path: str, user_keys: float = 0) -> Iterator[str]:
    """Keys that only the new results have are ignored, unless they are the user's names: later releases add keys."""
    if isinstance(old, dict) and isinstance(new, dict):
        for key in {**old, **new} if user_keys else old:
            if not user_keys and key in _SENTENCES:
                continue
            depth = user_keys - 1 if user_keys else _NAMED_BY_USERS.get(key, 0)
            depth = 2 if f"{path}/{key}" == "spec/gates" else depth  # a key added to a gate is a change
            yield from differences(old.get(key, "absent"), new.get(key, "absent"), f"{path}/{key}".lstrip("/"), depth)
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        for index, pair in enumerate(zip(old, new, strict=True)):
            yield from differences(*pair, f"{path}/{index}", user_keys)
    elif old != new and not (
        isinstance(old, float) and isinstance(new, float) and math.isclose(old, new, rel_tol=1e-9, abs_tol=1e-12)
    ):
        yield f"{path}: was {_brief(old)}, is {_brief(new)}"


def _brief(value: Any) -> str:
    if isinstance(value, dict | list):
        return f"{len(value)} entries"
    return quoted(value) if isinstance(value, str) and value != "absent" else str(value)
