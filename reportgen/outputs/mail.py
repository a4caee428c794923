"""An email that is ready to address and send: a short summary, with the full report attached."""

import hashlib
from concurrent.futures import Executor
from datetime import datetime
from email import policy
from email.message import EmailMessage
from email.utils import format_datetime
from pathlib import Path
from typing import Any

from reportgen.outputs import environment, summaries
from reportgen.outputs.charts import Axis, Chart, Series
from reportgen.outputs.page import template_errors, tidy
from reportgen.outputs.painter import paint
from reportgen.outputs.sections.ranking import roc_chart
from reportgen.outputs.view import View
from reportgen.results.report import Results
from reportgen.stats.metrics import METRICS
from reportgen.wording import with_range

_POLICY = policy.SMTP.clone(cte_type="7bit")
_SUBJECT_LENGTH = 150


def _headline_chart(view: View) -> Chart:
    names = [
        name
        for name in ("accuracy", "recall", "precision", "f1", "balanced_accuracy", "f1_macro")
        if view.value(name) is not None
    ][:4]
    estimates: list[Any] = [view.test["metrics"][name] for name in names]
    value, low, high = ([item[key] for item in estimates] for key in ("value", "low", "high"))
    return Chart(
        f"Headline numbers, with {view.level} intervals",
        "; ".join(
            f"{METRICS[name].label} {with_range(item, True)}" for name, item in zip(names, estimates, strict=True)
        ),
        Axis(
            "",
            (-0.5, len(names) - 0.5),
            ticks=[(place, METRICS[name].label.replace(" a", "\na")) for place, name in enumerate(names)],
        ),
        Axis("", percent=True),
        [Series("ranges", range(len(names)), value, low=low, high=high)],
    )


def message(results: Results, page: str, folder: Path | None, painter: Executor | None) -> bytes:
    view, digest = View(results), hashlib.sha256(page.encode()).hexdigest()[:24]
    chart = roc_chart(view) if "roc" in view.curves else _headline_chart(view)
    picture, address = paint(chart, "png", painter), f"figure.{digest}@reportgen.invalid"
    title = " ".join(environment.printable(results["title"]).split())[:_SUBJECT_LENGTH]
    mail = EmailMessage(_POLICY)
    # An encoded word in a title would be decoded, line ends and all.
    mail["Subject"] = title.replace("=?", "= ?") + (f": {view.gate_summary.lower()}" if view.gate_summary else "")
    mail["Date"] = format_datetime(datetime.fromisoformat(results["provenance"]["created"]))
    mail["X-Unsent"] = "1"
    text = environment.printable(summaries.terminal(results))
    mail.set_content(
        f"{text}\n\nRanges are {view.level} intervals. The full report is attached; open it in a browser.\n"
    )
    with template_errors(folder):
        body = (
            environment.html(folder)
            .get_template("email.html")
            .render(view=view, results=results, chart=chart, cid=address)
        )
    mail.add_alternative(tidy(body), subtype="html")
    html: Any = mail.get_body(("html",))
    html.add_related(picture(), "image", "png", cid=f"<{address}>", disposition="inline", filename="figure.png")
    # As bytes, so that no line end changes and the attachment still verifies.
    mail.add_attachment(page.encode(), "text", "html", filename="report.html", params={"charset": "utf-8"})
    for index, part in enumerate(mail.walk()):
        if part.is_multipart():
            part.set_boundary(f"=_{index}_{digest}")
    return mail.as_bytes()
