"""The seal: a report's results and its digest, embedded in the page and read back from it.

Stored reports depend on this layout, which docs/audits.md describes. It must stay readable for ever.
"""

import base64
import binascii
import gzip
import hashlib
import json
import re
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NoReturn

from reportgen import limits
from reportgen.errors import InputError
from reportgen.results.report import FORMAT, Results

_BLANK = "0" * 64
_RESULTS_MARK = '<a id="reportgen-results" download="results.json.gz" href="data:application/gzip;base64,'
_DIGEST_MARK = '<code id="reportgen-digest">'
_TRACE_OF_A_REPORT = re.compile(rb'id="?reportgen-(results|digest)|<meta name="generator" content="reportgen \d')
_FOOTER = (
    f'<footer class="seal"><p>{_RESULTS_MARK}{{results}}">Download every number as JSON</a>. To check that nothing has '
    "changed since the build, run <code>reportgen verify</code> on this file. Digest: "
    f"{_DIGEST_MARK}{_BLANK}</code></p>"
    "</footer>\n"
)


class NotAReport(InputError):
    """A file that reportgen did not write."""


class Damaged(InputError):
    """A report whose results can no longer be read."""


@dataclass(frozen=True)
class Stored:
    """A report as read from its file. It `is_intact` if the page matches its digest."""

    results: Results
    is_intact: bool
    only_line_ends_changed: bool = False


def sealed(page: str, results: Results) -> str:
    """Return the page with a footer that holds the results and the digest of the whole."""
    packed = gzip.compress(json.dumps(results, allow_nan=False, separators=(",", ":")).encode(), 6, mtime=0)
    packed = packed[:9] + b"\xff" + packed[10:]  # the header's operating system: unknown, on every Python
    end = page.rfind("</body>") if "</body>" in page else len(page)
    page = page[:end] + _FOOTER.format(results=base64.b64encode(packed).decode()) + page[end:]
    return page.replace(_DIGEST_MARK + _BLANK, _DIGEST_MARK + hashlib.sha256(page.encode()).hexdigest())


def _matches_digest(page: bytes) -> bool:
    before, mark, after = page.rpartition(_DIGEST_MARK.encode())
    if not mark:
        return False
    digest, rest = after[: len(_BLANK)], after[len(_BLANK) :]
    return hashlib.sha256(before + mark + _BLANK.encode() + rest).hexdigest().encode() == digest


def results_schema() -> dict[str, Any]:
    """Return the JSON Schema of the results."""
    from pydantic import TypeAdapter

    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **TypeAdapter(Results).json_schema()}


def _refuse_constant(name: str) -> NoReturn:
    raise ValueError(f"{name} is not JSON")


def read_report(path: Path) -> Stored:
    """Return a report's results, with every key that its readers use, and whether the page matches its digest."""
    from reportgen.outputs.stored_shape import first_fault

    try:
        page = path.read_bytes()
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from None
    start = page.rfind(_RESULTS_MARK.encode())
    if start < 0 and not _TRACE_OF_A_REPORT.search(page):
        raise NotAReport(f"{path} is not a reportgen report. Name the HTML file that `reportgen build` wrote.")
    damaged = Damaged(f"{path} was changed or cut short after it was built: its results cannot be read.")
    try:
        start += len(_RESULTS_MARK)
        packed = base64.b64decode(page[start : page.index(b'"', start)], validate=True)
        text = zlib.decompressobj(wbits=31).decompress(packed, limits.RESULTS_BYTES)
        results = json.loads(text, parse_constant=_refuse_constant)
        is_newer = results["format"] > FORMAT
    except (ValueError, LookupError, TypeError, RecursionError, binascii.Error, zlib.error):
        raise damaged from None
    if is_newer:
        raise InputError(
            f"{path} has results format {results['format']}, newer than the {FORMAT} that this reportgen reads. "
            "Upgrade reportgen."
        )
    if fault := first_fault(results):
        raise Damaged(f"{path} was changed after it was built: in its results, {fault}. Use the original.")
    is_intact = _matches_digest(page)
    return Stored(results, is_intact, not is_intact and _matches_digest(page.replace(b"\r\n", b"\n")))
