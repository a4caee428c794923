"""Outputs that are written to and never replaced: `-`, an open descriptor, a device or a pipe."""

import contextlib
import os
import sys
from pathlib import Path

DASH = Path("-")
_STDOUT = 1
_MOST_LINKS = 40


def descriptor(target: Path) -> int | None:
    """Return the descriptor of this process that a name such as `-`, /dev/stdout or /dev/fd/3 stands for, if any."""
    if target == DASH:
        return _STDOUT
    descriptor_folder = os.path.realpath("/dev/fd")
    for _ in range(_MOST_LINKS):
        if target.name.isdecimal() and os.path.realpath(target.parent) == descriptor_folder:
            return int(target.name)
        if not os.path.islink(target):  # noqa: PTH114 (Path.is_symlink raises on a name that is too long)
            break
        target = target.parent / target.readlink()
    return None


def is_stdout(target: Path) -> bool:
    """Return whether the name stands for standard output."""
    return descriptor(target) == _STDOUT


def is_stream(target: Path) -> bool:
    """Return whether the name stands for a descriptor, a device or a pipe."""
    if descriptor(target) is not None:
        return True
    return target.exists() and not target.is_file() and not target.is_dir()


def send(target: Path, content: bytes) -> None:
    """Write to a stream. A reader that leaves early has had all that it wants."""
    number = descriptor(target)
    with contextlib.suppress(BrokenPipeError):
        if number is None:
            target.write_bytes(content)
            return
        if number == _STDOUT and sys.stdout is not None:
            sys.stdout.flush()
        # Opening the name anew would empty the file that the shell appends to.
        with open(number, "wb", closefd=False) as stream:
            stream.write(content)
