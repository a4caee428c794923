"""What the command line prints, and where."""

import contextlib
import os
import sys
from collections.abc import Iterator

import typer

from reportgen.errors import InputError

_STDOUT, _STDERR = 1, 2


def say(text: str, *, err: bool = False) -> None:
    """Print a message. If its reader has left, as `head` does, the command goes on to its usual exit status."""
    try:
        typer.echo("\n".join(map(_harmless, text.split("\n"))), err=err)
    except OSError as error:
        _discard(_STDERR if err else _STDOUT)
        if not err and not isinstance(error, BrokenPipeError):
            raise InputError(f"Standard output cannot be written: {error.strerror}.") from None


def _harmless(line: str) -> str:
    """Users' text may hold escape sequences, or a line that a CI runner would take for a command."""
    line = "".join(char if char.isprintable() else " " for char in line)
    return line.replace("::", ": :", 1) if line.lstrip().startswith("::") else line


def _discard(descriptor: int) -> None:
    """Python would try the unwritten text again on its way out, and complain."""
    nowhere = os.open(os.devnull, os.O_WRONLY)
    os.dup2(nowhere, descriptor)
    os.close(nowhere)


@contextlib.contextmanager
def stdout_reserved() -> Iterator[None]:
    """Send to standard error whatever estimators print, from Python, from C or in a worker."""
    reserved = os.dup(_STDOUT)
    os.dup2(_STDERR, _STDOUT)
    try:
        with contextlib.redirect_stdout(sys.stderr):
            yield
    finally:
        os.dup2(reserved, _STDOUT)
        os.close(reserved)
