"""Small reports whose numbers can be worked out by hand, and ways to read what a page shows."""

import copy
import re
from dataclasses import replace
from html.parser import HTMLParser
from unittest import mock

import pandas as pd

from reportgen.outputs import drawing, page
from reportgen.outputs.sections import SECTIONS
from reportgen.outputs.view import View
from tests.support import Page, report

COSTS = {"false_positive": 1, "false_negative": 5}


def rows_of(cells, columns):
    """A table with each row as often as its count says."""
    return pd.DataFrame([row for row, count in cells.items() for _ in range(count)], columns=columns)


def hundred_rows():
    """At 0.5, `s` has 30 true positives, 10 false negatives, 15 false positives and 45 true negatives.

    `old` has 20, 20, 20 and 40: `s` mends 15 of its answers, and spoils none.
    """
    cells = {
        ("ill", 0.82, 0.7, "a"): 20,
        ("ill", 0.62, 0.4, "b"): 10,
        ("ill", 0.32, 0.4, "b"): 10,
        ("well", 0.62, 0.7, "a"): 15,
        ("well", 0.12, 0.7, "a"): 5,
        ("well", 0.12, 0.2, "b"): 40,
    }
    return rows_of(cells, ["y", "s", "old", "ward"])


def hundred(model=None, options=None, **spec):
    return report(hundred_rows(), model, options, positive="ill", **spec)


def answers(cells, **spec):
    """A report on labels alone, from (actual, predicted): rows."""
    return report(rows_of(cells, ["y", "p"]), {"prediction": "p"}, **spec)


def view_of(built):
    """A view of a copy of the results, which a test may change."""
    return View(copy.deepcopy(built.results), built.settings)


def section(view, name):
    return SECTIONS[name](view)


def chart(view, name, title):
    (match,) = [item for item in section(view, name).charts if item.title.startswith(title)]
    return match


def series(figure, label):
    (match,) = [item for item in figure.legend if item.label.startswith(label)]
    return match


def points(mark):
    return list(zip(mark.x, mark.y, strict=True))


def html_of(view, *names):
    """The page with only the named sections, and without its pictures."""
    settings = replace(view.settings, omitted_sections=frozenset(SECTIONS) - set(names))
    with mock.patch.object(drawing, "draw", return_value=b""):
        return page.render(replace(view, settings=settings), None, None)


def text_of(view, *names):
    return Page(html_of(view, *names)).text


class _Tables(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.by_caption, self._texts = {}, []
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        if tag == "table":
            self._rows = []
        elif tag == "tr":
            self._rows.append([])
        elif tag in ("caption", "td", "th"):
            self._texts = []

    def handle_data(self, data):
        self._texts.append(data)

    def handle_endtag(self, tag):
        if tag == "caption":
            self.by_caption[" ".join("".join(self._texts).split())] = self._rows
        elif tag in ("td", "th"):
            self._rows[-1].append(" ".join("".join(self._texts).split()))


def tables(html):
    """Caption: rows of the cells' text."""
    return _Tables(html).by_caption


def without_ranges(rows):
    """The same cells, less the interval that follows a figure."""
    return [[re.sub(r" [−+]?[\d.]+%?(–| to )[−+]?[\d.]+%?$", "", cell) for cell in row] for row in rows]
