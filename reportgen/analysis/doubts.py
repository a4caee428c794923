"""Why a model's figures cannot be trusted, as its report's warnings say."""

from reportgen.findings import FINDINGS
from reportgen.results.report import Measurements, reviewed_name


def doubts(results: Measurements, model: str) -> list[str]:
    """Return each cause once, as a clause. A warning about the data counts against the model under review."""
    concerned = (model, None) if model == reviewed_name(results) else (model,)
    causes = [
        FINDINGS[finding["code"]].doubt
        for finding in results["findings"]
        # A later release's report, used as a baseline, may have findings that this one does not know.
        if finding["code"] in FINDINGS and finding["severity"] == "warning" and finding.get("model") in concerned
    ]
    return [cause for cause in dict.fromkeys(causes) if cause is not None]
