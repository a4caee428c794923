"""Open a file that may be compressed."""

import lzma
import zipfile
from pathlib import Path

import pyarrow as pa

from reportgen.errors import InputError

_ENCRYPTED_FLAG = 0x1
_READABLE_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA)


def open_bytes(path: Path) -> pa.NativeFile:
    """The file's content, decompressed according to its suffix."""
    if path.suffix.lower() == ".xz":
        return pa.BufferReader(lzma.decompress(path.read_bytes()))
    if path.suffix.lower() == ".zip":
        return pa.BufferReader(_only_member(path))
    return pa.input_stream(str(path))


def _only_member(path: Path) -> bytes:
    try:
        with zipfile.ZipFile(path) as archive:
            members = [item for item in archive.infolist() if not _is_folder_or_metadata(item)]
            if len(members) != 1:
                raise InputError(f"{path.name} holds {len(members)} files. Unpack it, and name the one to read.")
            _refuse_unreadable(members[0], path.name)
            return archive.read(members[0])
    except (NotImplementedError, UnicodeError) as error:  # how zipfile meets a damaged version, flag or name
        raise zipfile.BadZipFile(error) from None


def _is_folder_or_metadata(member: zipfile.ZipInfo) -> bool:
    return member.filename.endswith("/") or "__MACOSX" in member.filename


def _refuse_unreadable(member: zipfile.ZipInfo, name: str) -> None:
    if member.flag_bits & _ENCRYPTED_FLAG:
        raise InputError(f"{name} is encrypted. Unpack it with its password, and name the file inside.")
    if member.compress_type not in _READABLE_METHODS:
        raise InputError(
            f"{name} is compressed by a method that cannot be read, such as Deflate64 (its number is "
            f"{member.compress_type}). Unpack it, and name the file inside."
        )
