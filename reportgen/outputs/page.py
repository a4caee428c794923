"""The HTML page."""

from concurrent.futures import Executor
from pathlib import Path

from markupsafe import Markup

from reportgen.outputs import archive, environment
from reportgen.outputs.opening import side_by_side
from reportgen.outputs.painter import Gallery
from reportgen.outputs.sections import SECTIONS
from reportgen.outputs.user_templates import logo_address, template_errors
from reportgen.outputs.view import View


def render(view: View, folder: Path | None, painter: Executor | None) -> str:
    """Return the sealed page. The templates in `folder` take the place of those of the same name."""
    sections = {name: make(view) for name, make in SECTIONS.items() if name not in view.settings.omitted_sections}
    gallery = Gallery([chart for section in sections.values() for chart in section.charts], "svg", painter)
    logo = logo_address(folder)
    with template_errors(folder):
        template = environment.html(folder).get_template("page.html")
        page = template.render(
            view=view, results=view.results, models=side_by_side(view), sections=sections, gallery=gallery, logo=logo
        )
    return archive.sealed(environment.tidy(page), view.results)


def framed(page: str, title: str) -> str:
    """Return the page in a frame for a notebook, which keeps the page's styles in and the notebook's out."""
    frame = Markup(
        '<iframe title="{}" sandbox="allow-downloads" style="width:100%;height:760px;border:1px solid #d5dae0" '
        'srcdoc="{}"></iframe>'
    )
    # In a frame without an address of its own, a bare #anchor would load the notebook's page.
    return str(frame.format(title, page.replace('<a href="#', '<a href="about:srcdoc#')))
