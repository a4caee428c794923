"""What every analysis returns."""

from dataclasses import dataclass, field
from typing import Generic, TypeVar

from reportgen.findings import Finding

Block = TypeVar("Block")


@dataclass(frozen=True)
class Analysis(Generic[Block]):
    """A typed block of the results, and the findings that go with it. A check with no block returns findings alone."""

    block: Block
    findings: list[Finding] = field(default_factory=list)
