"""Tell whether a file has been written to or replaced, without reading it."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Stamp:
    """What the file system records of a file's content at one moment."""

    inode: int
    size: int
    modified_ns: int
    changed_ns: int  # moves even when the writer puts the time of modification back, as `cp -p` does


def stamp_of(path: Path) -> Stamp | None:
    """The file's stamp now, or None if there is no such file."""
    try:
        status = path.stat()
    except OSError:
        return None
    return Stamp(status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
