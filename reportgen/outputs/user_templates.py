"""The folder that `--templates` names: partials, styles and a logo."""

import contextlib
import traceback
from collections.abc import Iterator
from pathlib import Path

import jinja2

from reportgen.errors import InputError, quoted, suggestion
from reportgen.outputs import environment
from reportgen.outputs.painter import data_address

_LOGOS = {"logo.svg": "image/svg+xml", "logo.png": "image/png", "logo.jpg": "image/jpeg", "logo.jpeg": "image/jpeg"}


def template_files(folder: Path | None) -> list[Path]:
    """Return the folder's files, by name."""
    if folder is None:
        return []
    return [path for path in sorted(folder.iterdir()) if path.is_file()]


def check_templates(folder: Path | None) -> None:
    """Refuse a folder that would change nothing."""
    if folder is None:
        return
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder. --templates takes a folder of partials, styles or a logo.")
    built_in = environment.html(None).list_templates(["html", "css", "md", "txt"])
    known = [*(name for name in built_in if "/" not in name), *_LOGOS]
    names = [path.name for path in template_files(folder)]
    if set(names).isdisjoint(known):
        hint = suggestion("".join(names[:1]), known, "names", 40)
        raise InputError(f"{folder} holds no file that reportgen would use. {hint}")


def logo_address(folder: Path | None) -> str | None:
    """Return the folder's logo as the `src` of an image, or None if it has none."""
    for path in template_files(folder):
        if path.name in _LOGOS:
            return data_address(_LOGOS[path.name], path.read_bytes())
    return None


@contextlib.contextmanager
def template_errors(folder: Path | None) -> Iterator[None]:
    """Turn a fault in one of the user's templates into an InputError that names its place."""
    try:
        yield
    except Exception as error:
        frames = [frame for frame in traceback.extract_tb(error.__traceback__) if Path(frame.filename).parent == folder]
        if frames:
            place = f"{frames[-1].filename}, line {frames[-1].lineno}"
        elif folder is not None and isinstance(error, jinja2.TemplateError | UnicodeError):
            place = str(folder)
        else:
            raise
        raise InputError(f"{place}: the template fails with {quoted(error, 200)}. Mend it, or remove it.") from None
