"""What the report concludes."""

from typing import Literal

from typing_extensions import TypedDict

from reportgen.results.estimates import Outcome

ConclusionOutcome = Literal[
    "gate_failed",
    "in_doubt",
    "worse",
    "no_better_than_constant",
    "trade_off",
    "no_detectable_difference",
    "better",
    "useful",
]


class Conclusion(TypedDict):
    """The one outcome for the model under review, and the sentences that every output opens with.

    `verdicts` is rival: metric: how the model under review stands, for the metrics that it is judged by and allowing
    for their number. `details` are the sentences that follow the next step.
    """

    outcome: ConclusionOutcome
    recommended: str | None
    tied_for_best: list[str]
    verdicts: dict[str, dict[str, Outcome]]
    headline: str
    reason: str
    next_step: str
    details: list[str]
