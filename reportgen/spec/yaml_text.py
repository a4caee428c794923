"""Read YAML with every scalar kept as text, so that `NO`, `010` and `1e3` can be labels."""

import re
from dataclasses import dataclass, field
from typing import Any

import yaml

from reportgen import limits
from reportgen.errors import InputError, quoted

Place = tuple[str | int, ...]
_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_LABEL_KEYS = ("positive", "class", "classes", "missing_values", "slice")


class Plain(str):
    """A scalar written without quotes, which may turn out to be a number or a boolean."""


@dataclass(frozen=True)
class Problem:
    """Something wrong with a spec, and its line if that is known."""

    line: int | None
    text: str


@dataclass(frozen=True)
class Document:
    """A spec as plain values, with the line of each key and the problems that did not stop it being read."""

    name: str
    content: Any
    lines: dict[Place, int] = field(default_factory=dict)
    problems: list[Problem] = field(default_factory=list)

    def line_of(self, place: Place) -> int | None:
        """Return the line of this key or, failing that, of the nearest key around it."""
        enclosing = (place[:end] for end in range(len(place), 0, -1))
        return next((self.lines[key] for key in enclosing if key in self.lines), None)

    def at(self, line: int | None) -> str:
        """Return the spec's name and the line, to open a message with."""
        return _at(self.name, line)


def _at(name: str, line: int | None) -> str:
    return name if line is None else f"{name}, line {line}"


def parse(source: bytes, name: str) -> Document:
    """Return the document in a YAML text. `name` is what messages call it."""
    try:
        _refuse_oversized(source, name)
        root = yaml.compose(source, _LOADER)
    except yaml.reader.ReaderError as error:
        line = source[: error.position].count(b"\n") + 1
        raise InputError(f"{_at(name, line)}: this is not UTF-8 text. Save the spec as UTF-8.") from None
    except yaml.MarkedYAMLError as error:
        raise InputError(_syntax_message(error, source, name)) from None
    converter = _Converter(name)
    content = None if root is None else converter.convert(root, ())
    return Document(name, content, converter.lines, converter.problems)


def _syntax_message(error: yaml.MarkedYAMLError, source: bytes, name: str) -> str:
    line = error.problem_mark.line + 1 if error.problem_mark else None
    problem = error.problem
    if error.context_mark:
        problem = f"{problem} ({error.context} from line {error.context_mark.line + 1})"
    remedy = "Check the indentation and brackets, and quote text that holds `: `, `#`, `{` or `*`."
    if re.search(rb"^ *\t", source, re.MULTILINE):
        remedy = "Indent with spaces; YAML does not allow tabs."
    elif ":\u00a0".encode() in source or "\n\u00a0".encode() in source:
        remedy = "It holds a no-break space, as text pasted from a web page does. Type plain spaces instead."
    elif "escape" in str(error.problem) or "hexdecimal" in str(error.problem):
        remedy = "Put a Windows path in single quotes, or write it with forward slashes."
    return f"{_at(name, line)}: this is not valid YAML: {problem}. {remedy}"


def _refuse_oversized(source: bytes, name: str) -> None:
    """Measure the document from its events, before anything recursive or expanding touches it."""
    sizes: dict[str | None, int] = {}
    opened: list[tuple[str | None, int]] = []
    values = 0
    for event in yaml.parse(source, _LOADER):
        if isinstance(event, yaml.CollectionStartEvent):
            opened.append((event.anchor, values))
            sizes[event.anchor] = limits.SPEC_VALUES  # an alias inside its own anchor never ends
            values += 1
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, before = opened.pop()
            sizes[anchor] = values - before
        elif isinstance(event, yaml.ScalarEvent):
            sizes[event.anchor] = 1 + len(event.value) // 100
            values += sizes[event.anchor]
        elif isinstance(event, yaml.AliasEvent):
            values += sizes.get(event.anchor, 1)
        line = event.start_mark.line + 1 if event.start_mark else None
        if len(opened) > limits.SPEC_DEPTH:
            raise _too_deep(name, line)
        if values > limits.SPEC_VALUES:
            raise InputError(
                f"{_at(name, line)}: with its aliases expanded, the spec passes the limit of "
                f"{limits.SPEC_VALUES:,} values. Keep data in a data file, and do not nest aliases."
            )


def _too_deep(name: str, line: int | None) -> InputError:
    return InputError(f"{_at(name, line)}: the spec is nested past the limit of {limits.SPEC_DEPTH} levels.")


class _Converter:
    """Turns YAML's nodes into plain values, and notes the lines and problems that it passes."""

    def __init__(self, name: str) -> None:
        self._name = name
        self.lines: dict[Place, int] = {}
        self.problems: list[Problem] = []

    def convert(self, node: yaml.Node, place: Place) -> Any:
        """Return the node at `place` as a dict, a list, text or None."""
        if len(place) > limits.SPEC_DEPTH:
            raise _too_deep(self._name, _line(node))
        if not node.tag.startswith("tag:yaml.org,2002:") or "python" in node.tag:
            self._note(node, f"the tag {quoted(node.tag)} is not allowed. Remove it.")
        if isinstance(node, yaml.MappingNode):
            return self._mapping(node, place)
        if isinstance(node, yaml.SequenceNode):
            self.lines.update({(*place, index): _line(item) for index, item in enumerate(node.value)})
            return [self.convert(item, (*place, index)) for index, item in enumerate(node.value)]
        assert isinstance(node, yaml.ScalarNode)
        if node.style:
            return node.value
        is_label = any(key in _LABEL_KEYS for key in place[-2:])
        is_null = node.value in ("", "~") or (node.value == "null" and not is_label)
        return None if is_null else Plain(node.value)

    def _mapping(self, node: yaml.MappingNode, place: Place) -> dict[str, Any]:
        written: dict[str, Any] = {}
        inherited: dict[str, Any] = {}
        for key_node, value_node in node.value:
            key = key_node.value
            if not isinstance(key_node, yaml.ScalarNode):
                self._note(key_node, "a key must be plain text. Quote text that starts with `{` or `[`.")
            elif key_node.tag.endswith(":merge"):
                parents = value_node.value if isinstance(value_node, yaml.SequenceNode) else [value_node]
                for parent in parents:
                    if isinstance(parent, yaml.MappingNode):
                        inherited = self._mapping(parent, place) | inherited
                    else:
                        self._note(key_node, "`<<` takes an alias of a mapping.")
            elif key in written:
                first = self.lines[(*place, key)]
                self._note(key_node, f"{quoted(key)} is repeated; it is also on line {first}. Keep one.")
            else:
                self.lines[(*place, key)] = _line(key_node)
                written[key if key_node.style else Plain(key)] = self.convert(value_node, (*place, key))
        return inherited | written

    def _note(self, node: yaml.Node, text: str) -> None:
        self.problems.append(Problem(_line(node), text))


def _line(node: yaml.Node) -> int:
    return node.start_mark.line + 1
