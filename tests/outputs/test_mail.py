import email
import email.policy
import smtplib
import socket
from pathlib import Path

import pytest
from aiosmtpd.controller import Controller

from reportgen.outputs.mail import message
from tests.support import Page, cli, write


def delivered(content):
    """Addressed, sent to a server on this machine, and parsed as it arrives."""

    class Inbox:
        async def handle_DATA(self, server, session, envelope):
            self.content = envelope.content
            return "250 OK"

    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    server = Controller(inbox := Inbox(), "127.0.0.1", port, server_hostname="localhost")
    server.start()
    try:
        draft = email.message_from_bytes(content, policy=email.policy.default)
        draft["From"], draft["To"] = "from@example.org", "to@example.org"
        with smtplib.SMTP("127.0.0.1", port, "localhost") as client:
            client.send_message(draft)
    finally:
        server.stop()
    return email.message_from_bytes(inbox.content, policy=email.policy.default)


@pytest.mark.parametrize(
    "kind", ["two classes", "labels only", "long and other scripts", "hostile, with a failed gate"]
)
def test_the_message_arrives_whole(built, kind):
    report = built(kind)
    report.save(email="r.eml")
    mail = delivered(Path("r.eml").read_bytes())
    assert set(mail) == {"Subject", "Date", "X-Unsent", "MIME-Version", "Content-Type", "From", "To"}
    html = mail.get_body(("html",)).get_content()
    body, sentence = Page(html), report.results["verdict"][0]
    assert sentence in mail.get_body(("plain",)).get_content()
    assert sentence in body.text
    assert len(html.encode()) < 100_000
    assert not body.all("style") + body.all("svg")
    (picture,) = (part for part in mail.walk() if part.get_content_type() == "image/png")
    assert [image["src"] for image in body.all("img")] == [f"cid:{picture['Content-ID'][1:-1]}"]
    assert picture.get_content().startswith(b"\x89PNG")
    (attachment,) = mail.iter_attachments()
    assert cli("verify", write("arrived.html", attachment.get_payload(decode=True))).exit_code == 0


def test_what_the_message_says(view):
    view.results["gates"] = [{"passed": False, "text": "Too low."}, {"passed": True, "text": "Fine."}]
    view.results["findings"] = [{"severity": "warning", "code": "leak", "text": "A leak."}]
    mail = email.message_from_bytes(message(view, "<p>", None, None), policy=email.policy.default)
    assert (mail["Subject"], mail["Date"]) == (
        "Triage: The model is not clearly better than always answering “ill”",
        "Tue, 14 Nov 2023 22:13:20 +0000",
    )
    text = Page(mail.get_body(("html",)).get_content()).text
    assert "{headline} {reason} Next: Its scores do rank".format(**view.conclusion) in text
    assert text.index("before you use it: threshold: {minimize: expected_cost}") < text.index("100 test rows")
    assert "1 of 2 gates failed Failed: Too low. Of 40 cases of “ill”" in text
    assert "Accuracy of all answers are right 75.0% 65.7% to 82.5%" in text
    assert "Warning: A leak. ROC curve" in text


@pytest.mark.parametrize(("outcome", "colour"), [("better", "#17613a"), ("trade_off", "#1f5c99"), ("worse", "#9c1f14")])
def test_the_banner_has_the_colour_of_the_outcome(view, outcome, colour):
    view.results["conclusion"]["outcome"] = outcome
    mail = email.message_from_bytes(message(view, "<p>", None, None), policy=email.policy.default)
    assert Page(mail.get_body(("html",)).get_content()).all("td")[0]["style"].endswith(f"color:{colour}")
