"""An email that is ready to address and send: a short summary, with the full report attached."""

import hashlib
from concurrent.futures import Executor
from datetime import datetime
from email import policy
from email.header import Header
from email.message import EmailMessage
from email.utils import format_datetime
from pathlib import Path

from reportgen.outputs import environment, summaries
from reportgen.outputs.charts import Axis, Chart, Series, Tick
from reportgen.outputs.curve_charts import roc_chart
from reportgen.outputs.escaping import printable
from reportgen.outputs.painter import Gallery
from reportgen.outputs.user_templates import template_errors
from reportgen.outputs.view import View
from reportgen.stats.metrics import METRICS
from reportgen.wording import with_range

_POLICY = policy.SMTP.clone(cte_type="7bit")
_LONGEST_PART = 150
_CHARTED_METRICS = ("accuracy", "recall", "precision", "f1", "balanced_accuracy", "f1_macro")
_MOST_CHARTED = 4


def message(view: View, page: str, folder: Path | None, painter: Executor | None) -> bytes:
    """Return the content of an .eml file. The same page always gives the same bytes."""
    digest = hashlib.sha256(page.encode()).hexdigest()[:24]
    chart = mail_chart(view)
    gallery, content_id = Gallery([chart], "png", painter), f"figure.{digest}@reportgen.invalid"
    mail = EmailMessage(_POLICY)
    # Encoded whole: word by word, some Python releases double or drop the space at a fold.
    mail.set_raw("Subject", Header(_subject(view), header_name="Subject").encode())
    mail["Date"] = format_datetime(datetime.fromisoformat(view.results["provenance"]["created"]))
    mail["X-Unsent"] = "1"
    mail.set_content(
        f"{printable(summaries.terminal(view))}\n\n"
        f"Ranges are {view.level} intervals. The full report is attached; open it in a browser.\n"
    )
    with template_errors(folder):
        template = environment.html(folder).get_template("email.html")
        body = template.render(view=view, results=view.results, chart=chart, cid=content_id)
    mail.add_alternative(environment.tidy(body), subtype="html")
    html_part = mail.get_body(("html",))
    assert html_part is not None
    html_part.add_related(
        gallery.picture(chart), "image", "png", cid=f"<{content_id}>", disposition="inline", filename="figure.png"
    )
    # As bytes, so that no line end changes and the attachment still verifies.
    mail.add_attachment(page.encode(), "text", "html", filename="report.html", params={"charset": "utf-8"})
    for index, part in enumerate(mail.walk()):
        if part.is_multipart():
            part.set_boundary(f"=_{index}_{digest}")
    return mail.as_bytes()


def mail_chart(view: View) -> Chart:
    """Return the email's one chart: the ROC curve if there is one, or else the headline numbers."""
    if "roc" in view.curves:
        return roc_chart(view)
    names = [name for name in _CHARTED_METRICS if view.value(name) is not None][:_MOST_CHARTED]
    labels = [METRICS[name].label for name in names]
    estimates = [view.test["metrics"][name] for name in names]
    ranges = Series(
        "ranges",
        range(len(names)),
        [estimate["value"] for estimate in estimates],
        low=[estimate["low"] for estimate in estimates],
        high=[estimate["high"] for estimate in estimates],
    )
    ticks = [Tick(place, label.replace(" accuracy", "\naccuracy")) for place, label in enumerate(labels)]
    return Chart(
        f"Headline numbers, with {view.level} intervals",
        "; ".join(f"{label} {with_range(estimate, True)}" for label, estimate in zip(labels, estimates, strict=True)),
        Axis(None, (-0.5, len(names) - 0.5), ticks=ticks),
        Axis(None, percent=True),
        [ranges],
    )


def _subject(view: View) -> str:
    parts = view.results["title"], view.conclusion["headline"].removesuffix(".")
    subject = ": ".join(" ".join(printable(part).split())[:_LONGEST_PART] for part in parts)
    return subject.replace("=?", "= ?")  # an encoded word would be decoded, line ends and all
