"""How freshly computed results differ from stored ones."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from reportgen.errors import quoted
from reportgen.results.provenance import InputRecord
from reportgen.results.release_1 import NewerMethods, Path, is_of_release_1
from reportgen.results.report import Results

# Sentences follow from the numbers, and other versions may word them otherwise.
_SENTENCES = {"verdict", "text", "name", "reason", "method", "scheme", "findings"}
_RECORDED_COUNTS = ("test_labels_sha256", "rows_dropped", "class_counts", "seeds")
_LOCATIONS = ("data", "file", "baseline")  # files may have moved
# How many levels below each key hold the user's own names, none of which a later release would add.
_NAMED_BY_USERS = {
    **dict.fromkeys(["models", "comparisons", "comparison_details", "per_class", "slice_gaps", "classes"], 1),
    **dict.fromkeys(["about", "display_names", "params", "resampled", "rows_dropped"], 1),
    **dict.fromkeys(["confusion", "slices", "costs", "class_counts"], 2),
}


class _Absent:
    def __str__(self) -> str:
        return "absent"


_ABSENT = _Absent()


@dataclass(frozen=True)
class Change:
    """A value that differs, at this path of keys."""

    path: Path
    old: object
    new: object

    def __str__(self) -> str:
        return f"{'/'.join(self.path)}: was {_brief(self.old)}, is {_brief(self.new)}"


@dataclass(frozen=True)
class Changes:
    """The differences in words: those that a newer method accounts for, and the rest."""

    by_newer_methods: list[str]
    unexplained: list[str]


def changes(stored: Results, fresh: Results) -> Changes:
    """Return what differs. With the same software everything is compared; else, every number."""
    old, new = stored["provenance"], fresh["provenance"]
    is_same_software = old["versions"] == new["versions"]
    in_spec = _compare(_without_locations(old["spec"]), _without_locations(new["spec"]), ("spec",), strict_levels=0)
    found = Changes([], [*_changed_inputs(old["inputs"], new["inputs"]), *map(str, in_spec)])
    methods = NewerMethods(stored, fresh)
    for change in _compare(_recomputable(stored), _recomputable(fresh), (), math.inf if is_same_software else 0):
        if is_of_release_1(stored) and methods.explain(change.path):
            found.by_newer_methods.append(str(change))
        else:
            found.unexplained.append(str(change))
    return found


def _recomputable(results: Results) -> dict[str, object]:
    record: Mapping[str, object] = results["provenance"]
    return {**results, "provenance": {key: record.get(key, _ABSENT) for key in _RECORDED_COUNTS}}


def _without_locations(spec: object) -> object:
    if not isinstance(spec, dict):
        return spec
    return {key: _without_locations(value) for key, value in spec.items() if key not in _LOCATIONS}


def _changed_inputs(old: list[InputRecord], new: list[InputRecord]) -> Iterator[str]:
    """Files are matched by role and content, so that they may have moved."""
    old_by_content = {(record["role"], record["sha256"]): record for record in old}
    new_by_content = {(record["role"], record["sha256"]): record for record in new}
    lost = {record["name"]: record["sha256"] for key, record in old_by_content.items() if key not in new_by_content}
    for key, record in new_by_content.items():
        if key in old_by_content:
            if (rows := old_by_content[key]["rows"]) != record["rows"]:
                yield f"input {record['name']}: has {record['rows']} rows, not the {rows} recorded"
        elif record["name"] in lost:
            yield f"input {record['name']}: SHA-256 is {record['sha256']}, was {lost.pop(record['name'])}"
        else:
            yield f"input {record['name']}: SHA-256 is {record['sha256']}, which the report does not list"
    yield from (f"input {name}: no longer read" for name in lost)


def _compare(old: object, new: object, path: Path, strict_levels: float) -> Iterator[Change]:
    """For `strict_levels` levels down, every key counts. Below them, sentences and keys that are new do not."""
    if isinstance(old, dict) and isinstance(new, dict):
        keys = [*{**old, **new}] if strict_levels else [key for key in old if key not in _SENTENCES]
        for key in keys:
            below = strict_levels - 1 if strict_levels else _strict_levels_below((*path, key))
            yield from _compare(old.get(key, _ABSENT), new.get(key, _ABSENT), (*path, key), below)
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        for index, (old_item, new_item) in enumerate(zip(old, new, strict=True)):
            yield from _compare(old_item, new_item, (*path, str(index)), strict_levels)
    elif not _is_same(old, new):
        yield Change(path, old, new)


def _strict_levels_below(path: Path) -> int:
    if path == ("spec", "gates"):
        return 2  # a key that is added to a gate changes it
    return _NAMED_BY_USERS.get(path[-1], 0)


def _is_same(old: object, new: object) -> bool:
    if isinstance(old, float) and isinstance(new, float):
        return math.isclose(old, new, rel_tol=1e-9, abs_tol=1e-12)
    return old == new


def _brief(value: object) -> str:
    if isinstance(value, dict | list):
        return f"{len(value)} entries"
    return quoted(value) if isinstance(value, str) else str(value)
