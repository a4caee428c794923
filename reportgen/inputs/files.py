"""From what the spec calls `data` to open sources, and the hashes that the record keeps of them."""

import contextlib
import glob
import hashlib
import lzma
import os
import re
import zipfile
import zlib
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath, PureWindowsPath

import pyarrow as pa

from reportgen.errors import InputError, listed, quoted, suggestion
from reportgen.inputs.formats.delimited import Delimited
from reportgen.inputs.formats.excel import Excel
from reportgen.inputs.formats.feather import Feather
from reportgen.inputs.formats.json_records import Json
from reportgen.inputs.formats.parquet import Parquet
from reportgen.inputs.source import Source
from reportgen.inputs.stamps import Stamp, stamp_of
from reportgen.spec.data import ReadSpec

_COMPRESSED = (".gz", ".bz2", ".xz", ".zst", ".lz4", ".zip")
PARQUET = (".parquet", ".pq")
_FEATHER = (".feather", ".arrow")
_JSON = (".json", ".jsonl", ".ndjson")
_EXCEL = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_TABLES = (".csv", ".tsv", ".tab", *PARQUET, *_FEATHER, *_JSON, *_EXCEL)
_DAMAGE = (OSError, EOFError, RecursionError, pa.ArrowException, lzma.LZMAError, zipfile.BadZipFile, zlib.error)


def is_absolute(text: str) -> bool:
    """Whether a path is absolute on any system, or starts at a home folder."""
    return PurePosixPath(text).is_absolute() or PureWindowsPath(text).is_absolute() or text.startswith("~")


def public_name(written: str) -> str:
    """A path as a report may show it. Where a file lies outside the spec's folder can tell who keeps it."""
    path = PureWindowsPath(written)
    return path.name if is_absolute(written) or path.parts.count("..") > 1 else written


@dataclass(frozen=True)
class File:
    """An input, as it was before anything was read from it. Without a stamp, changes to it are not looked for."""

    path: Path
    name: str
    stamp: Stamp | None = field(default=None, compare=False)

    @classmethod
    def watched(cls, path: Path, name: str) -> "File":
        """The file, which must stay as it is now until it has been read and hashed."""
        return cls(path, name, stamp_of(path))

    @property
    def suffix(self) -> str:
        """The suffix that names the format, in lower case and without a compression's."""
        path = self.path.with_suffix("") if self.path.suffix.lower() in _COMPRESSED else self.path
        return path.suffix.lower()

    def sha256(self) -> str:
        """The hash of the content that the file had when it was stamped."""
        with unchanged([self]), readable(self.name), self.path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()


@contextlib.contextmanager
def unchanged(files: Iterable[File]) -> Iterator[None]:
    """Refuse, on leaving, a file that differs from its stamp. The change also explains any error in reading it."""
    try:
        yield
    finally:
        for file in files:
            if file.stamp is not None and stamp_of(file.path) != file.stamp:
                raise InputError(
                    f"{file.name} changed while it was being read, so the report could not record what it held. "
                    "Build again when nothing is writing to it."
                ) from None


@contextlib.contextmanager
def readable(name: str) -> Iterator[None]:
    """Turn whatever a library says of a damaged file into our error."""
    try:
        yield
    except PermissionError:
        raise InputError(f"{name} cannot be read: permission denied.") from None
    except UnicodeError as error:
        raise InputError(f"{name} cannot be decoded ({error}). Name its encoding: `read: {{encoding: ...}}`.") from None
    except _DAMAGE as error:
        raise InputError(
            f"{name} cannot be read: {str(error).strip()[:200]}. It may be damaged or cut short, or its suffix may "
            "name another format."
        ) from None


def one_file(written: str, folder: Path, at: str) -> File:
    """Return the file that the spec names at `at`, relative to `folder`."""
    path = folder / os.path.expanduser(written)  # noqa: PTH111 (Path's own raises for an unknown user)
    if not os.path.isfile(path):  # noqa: PTH113 (Path's own raises for a name that is too long)
        if re.match(r"\w{2,}://", written):
            raise InputError(f"{at}: {quoted(written)} is a URL. Download it, and name the file.")
        nearby = sorted(glob.glob("*.*", root_dir=path.parent)) if "\0" not in written else []  # noqa: PTH207
        problem = f"{at}: there is no file {quoted(written, 200)}. Paths are relative to the spec."
        raise InputError(f"{problem} {suggestion(path.name, nearby, 'files there')}" if nearby else problem)
    return File.watched(path, public_name(written))


def _natural_order(name: str) -> list[int | str]:
    """A sort key that puts part2 before part10."""
    return [int(part) if index % 2 else part for index, part in enumerate(re.split(r"(\d+)", name))]


def expand(given: object, folder: Path, at: str) -> list[File]:
    """Return the files that a path, a glob, a folder or a list of these names."""
    if isinstance(given, list):
        files = [file for item in given for file in expand(item, folder, at)]
        if not files or len({file.path.resolve() for file in files}) < len(files):
            raise InputError(f"{at}: the list of files is empty, or names a file twice.")
        return files
    if not isinstance(given, str | os.PathLike):
        raise InputError(f"{at}: expected the name of a file or folder, found {quoted(given)}.")
    written = os.fspath(given)
    expanded = os.path.expanduser(written)  # noqa: PTH111
    is_pattern = re.search(r"[*?[]", written) is not None and "\0" not in written
    if os.path.isdir(folder / expanded):  # noqa: PTH112
        files = _tables_among(_matching(str(Path(glob.escape(expanded), "**", "*")), folder))
        if len(suffixes := {file.suffix for file in files}) > 1:
            kinds = listed(sorted(suffixes))
            raise InputError(f"{at}: {quoted(written)} holds several kinds of file ({kinds}). Pick one with a glob.")
    elif is_pattern and not os.path.exists(folder / expanded):  # noqa: PTH110
        files = _matching(expanded, folder)
    else:
        return [one_file(written, folder, at)]
    if not files:
        raise InputError(f"{at}: no data file matches {quoted(written, 200)}. Paths are relative to the spec.")
    return files


def _matching(pattern: str, folder: Path) -> list[File]:
    """Return the files that match a glob, without the lock files of an open workbook."""
    matches = sorted(glob.glob(pattern, root_dir=folder, recursive=True), key=_natural_order)  # noqa: PTH207
    files = [File.watched(folder / match, public_name(Path(match).as_posix())) for match in matches]
    return [file for file in files if file.path.is_file() and not file.path.name.startswith("~$")]


def _tables_among(files: list[File]) -> list[File]:
    """Return a folder's data files. A .txt file is one only if there are no others."""
    files = [file for file in files if not file.path.name.startswith("_")]
    return [file for file in files if file.suffix in _TABLES] or [file for file in files if file.suffix == ".txt"]


def open_source(file: File, read: ReadSpec, wanted: Collection[str]) -> Source:
    """Return the source for a file, in the format that its suffix names. The `wanted` columns point to the header."""
    with unchanged([file]), readable(file.name):
        if file.suffix in PARQUET:
            return Parquet(file.path, file.name)
        if file.suffix in _FEATHER:
            return Feather(file.path, file.name)
        if file.suffix in _JSON:
            return Json(file.path, file.name, read)
        if file.suffix in _EXCEL:
            return Excel(file.path, file.name, read, wanted)
        return Delimited(file.path, file.name, read, wanted)
