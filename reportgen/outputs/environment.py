"""Jinja environments, each of which keeps users' text as text in its own format."""

import re
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import jinja2

from reportgen import wording
from reportgen.outputs.escaping import markdown_text, markdown_with_code, preformatted, printable, with_code
from reportgen.stats.metrics import METRICS


def _by_metric(write: Callable[[Any, bool], object]) -> Callable[[Any, str], object]:
    """Return a filter that takes a metric's name, and writes a figure as a percentage if that metric is one."""
    return lambda figure, metric: write(figure, METRICS[metric].percent)


def _number_or_dash(value: float | None, as_percent: bool) -> str:
    return "–" if value is None else wording.number(value, as_percent)


_FILTERS: dict[str, Callable[..., object]] = {
    "count": wording.count,
    "counted": wording.counted,
    "decimal": wording.decimal,
    "exact": wording.exact,
    "joined": wording.joined,
    "p_phrase": wording.p_phrase,
    "percent": wording.percent,
    "change_of": _by_metric(wording.change_of),
    "change_range": _by_metric(wording.change_range),
    "number": _by_metric(_number_or_dash),
    "range_of": _by_metric(wording.range_of),
    "short_range": _by_metric(wording.short_range),
    "value_of": _by_metric(wording.value_of),
    "label": lambda metric: METRICS[metric].label,
    "markdown_with_code": markdown_with_code,
    "preformatted": preformatted,
    "with_code": with_code,
}


def _environment(folder: Path | None, finalize: Callable[[Any], Any], autoescape: bool) -> jinja2.Environment:
    built_in = jinja2.PackageLoader("reportgen.templates", ".")
    loaders = [built_in, jinja2.PrefixLoader({"default": built_in})]
    if folder is not None:
        loaders.insert(0, jinja2.FileSystemLoader(folder))
    environment = jinja2.Environment(
        loader=jinja2.ChoiceLoader(loaders),
        autoescape=autoescape,
        finalize=finalize,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        optimized=False,  # each template runs about once, so compiling quickly matters more
    )
    environment.filters |= _FILTERS
    environment.globals["metrics"] = METRICS
    return environment


@cache
def _built_in_html() -> jinja2.Environment:
    return _environment(None, printable, autoescape=True)


def html(folder: Path | None) -> jinja2.Environment:
    """Return the environment for HTML. A user's folder is read afresh: it may change between builds in a notebook."""
    return _built_in_html() if folder is None else _environment(folder, printable, autoescape=True)


def markdown(folder: Path | None) -> jinja2.Environment:
    """Return the environment for GitHub's Markdown."""
    return _environment(folder, markdown_text, autoescape=False)


def plain(folder: Path | None) -> jinja2.Environment:
    """Return the environment for plain text."""
    return _environment(folder, printable, autoescape=False)


def tidy(page: str) -> str:
    """Return rendered HTML without the templates' indentation."""
    return re.sub(r"\n\s+", "\n", page.replace("\r", ""))
