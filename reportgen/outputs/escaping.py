"""Keep users' text as text, in HTML and in Markdown."""

import re
from typing import Any

from markupsafe import Markup, escape

_LONGEST_IN_MARKDOWN = 600
_CODE = re.compile("“.*?”|`([^`“]+)`")
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def printable(value: Any) -> Any:
    """Return text without control characters, or those that would turn the text around them backwards."""
    is_plain_text = isinstance(value, str) and not isinstance(value, Markup)
    return _CONTROL.sub("\ufffd", value) if is_plain_text else value


def with_code(text: str) -> Markup:
    """Return HTML with `backticks` as code. A name in quotation marks is the user's, and stays as it is."""
    safe = str(escape(printable(text)))
    return Markup(_CODE.sub(lambda match: f"<code>{match[1]}</code>" if match[1] else match[0], safe))


def markdown_text(value: Any) -> Any:
    """Return text in which no markup, table break, link, emoji code, mention or issue reference survives."""
    if isinstance(value, Markup):
        return value
    return _escaped(_shortened(str(value)))


def _shortened(text: str) -> str:
    text = " ".join(printable(text).split())
    return text if len(text) <= _LONGEST_IN_MARKDOWN else text[: _LONGEST_IN_MARKDOWN - 1] + "…"


def _escaped(text: str) -> str:
    text = re.sub(r"[\\`*_\[\]<>|&~$!#]|^[-+=]|(?<=^\d)[.)](?= )", lambda match: "\\" + match[0], text)
    # An invisible word joiner keeps GitHub from seeing a mention or a link.
    return re.sub(r"(@|#(?=\d)|:(?=[\w/+-])|(?<=www)(?=\.)|(?<=GH)(?=-\d))", "\\1\u2060", text, flags=re.IGNORECASE)


def markdown_with_code(text: str) -> Markup:
    """Return Markdown in which a spec's keys, in `backticks`, are code, and all else is text."""
    shortened, parts, end = _shortened(text), [], 0
    for match in _CODE.finditer(shortened):
        if match[1]:
            parts += [_escaped(shortened[end : match.start()]), match[0]]
            end = match.end()
    return Markup("".join([*parts, _escaped(shortened[end:])]))


def preformatted(text: str) -> Markup:
    """Return HTML for a <pre>. Its line ends are entities, so that its indentation survives tidying."""
    return escape(printable(text)).replace("\n", Markup("&#10;"))
