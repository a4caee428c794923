"""Tell a failure of the user's model or data from one of ours."""

import contextlib
import warnings
from collections.abc import Iterator

from reportgen.errors import InputError

_LONGEST_MESSAGE = 300


class ModelError(Exception):
    """The user's model failed to load, fit or predict. The message is one line, with no full stop."""


@contextlib.contextmanager
def their_code() -> Iterator[list[warnings.WarningMessage]]:
    """Run a library's code: yield the list that collects its warnings, and raise any error as a ModelError."""
    with warnings.catch_warnings(record=True, action="always") as caught:
        try:
            yield caught
        except (ModelError, InputError):
            raise
        except Exception as error:
            first_line = next(iter(str(error).strip().splitlines()), "").strip()
            raise ModelError(f"{type(error).__name__}: {first_line[:_LONGEST_MESSAGE].rstrip('.')}") from None
