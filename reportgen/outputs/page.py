"""The HTML page."""

import base64
import contextlib
import re
import traceback
from collections.abc import Iterator
from concurrent.futures import Executor
from pathlib import Path

import jinja2
from markupsafe import Markup

from reportgen.errors import InputError, quoted, suggestion
from reportgen.outputs import archive, environment
from reportgen.outputs.charts import Chart
from reportgen.outputs.painter import paint
from reportgen.outputs.sections import SECTIONS
from reportgen.outputs.view import View
from reportgen.results.report import Results

_LOGOS = {"logo.svg": "image/svg+xml", "logo.png": "image/png", "logo.jpg": "image/jpeg", "logo.jpeg": "image/jpeg"}


def data_address(kind: str, content: bytes) -> Markup:
    return Markup(f"data:{kind};base64,{base64.b64encode(content).decode()}")


def template_files(folder: Path | None) -> list[Path]:
    return [path for path in sorted(folder.iterdir()) if path.is_file()] if folder else []


def check_templates(folder: Path | None) -> None:
    if folder is None:
        return
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder. --templates takes a folder of partials, styles or a logo.")
    known = [
        name for name in environment.html(None).list_templates(["html", "css", "md", "txt"]) if "/" not in name
    ] + [*_LOGOS]
    names = [path.name for path in template_files(folder)]
    if not set(names) & set(known):
        raise InputError(
            f"{folder} holds no file that reportgen would use. {suggestion(''.join(names[:1]), known, 'names', 40)}"
        )


@contextlib.contextmanager
def template_errors(folder: Path | None) -> Iterator[None]:
    """A fault in the user's own template is bad input, with its place."""
    try:
        yield
    except Exception as error:
        frames = [frame for frame in traceback.extract_tb(error.__traceback__) if Path(frame.filename).parent == folder]
        if not frames and not (folder and isinstance(error, jinja2.TemplateError | UnicodeError)):
            raise
        place = f"{frames[-1].filename}, line {frames[-1].lineno}" if frames else folder
        raise InputError(f"{place}: the template fails with {quoted(error, 200)}. Mend it, or remove it.") from None


def tidy(page: str) -> str:
    """Without the templates' indentation. Preformatted text writes its line ends as entities."""
    return re.sub(r"\n\s+", "\n", page.replace("\r", ""))


def render(results: Results, folder: Path | None, painter: Executor | None) -> str:
    view = View(results)
    omitted = results["provenance"]["spec"].get("sections", {}).get("omit", [])
    sections = {name: make(view) for name, make in SECTIONS.items() if name not in omitted}
    figures = {id(chart): paint(chart, "svg", painter) for section in sections.values() for chart in section.charts}
    logos = [
        data_address(_LOGOS[path.name], path.read_bytes()) for path in template_files(folder) if path.name in _LOGOS
    ]

    def image(chart: Chart) -> Markup:
        return Markup(f"\0{id(chart)}\0")  # filled in last, so that templates compile while figures are drawn

    with template_errors(folder):
        template = environment.html(folder).get_template("page.html")
        page = tidy(
            template.render(view=view, results=results, sections=sections, image=image, logo=next(iter(logos), None))
        )
    page = re.sub("\0(\\d+)\0", lambda match: data_address("image/svg+xml", figures[int(match[1])]()), page)
    return archive.sealed(page, results)


def framed(page: str, title: str) -> str:
    """For a notebook: a frame keeps the page's styles in, and the notebook's out."""
    frame = Markup(
        '<iframe title="{}" sandbox="allow-downloads" style="width:100%;height:760px;border:1px solid #d5dae0" '
        'srcdoc="{}"></iframe>'
    )
    # In a frame without an address of its own, a bare #anchor would load the notebook's page.
    return str(frame.format(title, page.replace('<a href="#', '<a href="about:srcdoc#')))
