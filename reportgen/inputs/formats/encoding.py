"""Tell which encoding a text file has."""

import charset_normalizer

from reportgen.errors import InputError


def encoding_of(head: bytes, name: str) -> str:
    """Return the encoding of a file's first bytes: UTF-8, UTF-16 or Windows-1252."""
    match = charset_normalizer.from_bytes(head, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1.0).best()
    if match is None:
        raise InputError(f"{name} is not UTF-8, UTF-16 or Windows text. Name its encoding: `read: {{encoding: ...}}`.")
    return match.encoding
