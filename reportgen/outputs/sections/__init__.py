"""The page's sections, in order. Each is a module here, and the partial of the same name in templates/."""

from collections.abc import Callable

from reportgen.outputs.sections import (
    calibration,
    classification,
    comparison,
    confusion,
    cross_validation,
    glossary,
    ranking,
    record,
    slices,
    threshold,
)
from reportgen.outputs.sections.base import Section
from reportgen.outputs.view import View

SECTIONS: dict[str, Callable[[View], Section]] = {
    "confusion": confusion.section,
    "classification": classification.section,
    "ranking": ranking.section,
    "threshold": threshold.section,
    "calibration": calibration.section,
    "cross_validation": cross_validation.section,
    "comparison": comparison.section,
    "slices": slices.section,
    "record": record.section,
    "glossary": glossary.section,
}
