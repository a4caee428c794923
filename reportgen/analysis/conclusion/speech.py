"""What the conclusion's sentences are made from, and what they call each model."""

from dataclasses import dataclass

from reportgen.analysis.conclusion.deciding import Judgement
from reportgen.analysis.conclusion.rivals import Rival
from reportgen.analysis.plain_words import Names
from reportgen.results.model import ModelResults
from reportgen.results.report import Measurements, reviewed_name, under_review
from reportgen.wording import named


@dataclass(frozen=True)
class Speech:
    """The results, their judgement, and the names of the classes."""

    results: Measurements
    judgement: Judgement
    names: Names

    @property
    def model(self) -> ModelResults:
        """The results of the model under review."""
        return under_review(self.results)

    @property
    def subject(self) -> str:
        """What the model under review is called."""
        return named(reviewed_name(self.results)) if len(self.results["models"]) > 1 else "the model"

    @property
    def rival(self) -> Rival:
        """The rival that settles the outcome."""
        assert self.judgement.against is not None
        return self.judgement.against

    @property
    def constant(self) -> str:
        """The best constant answer, as a phrase."""
        return f"always answering {self.names.quoted(self.model['constant']['answer'])}"

    def called(self, name: str) -> str:
        """Return what a rival is called."""
        return named(name) if name in self.results["models"] else "the baseline"
