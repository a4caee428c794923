"""A CSV reader for cells of any length.

`csv.field_size_limit` is one setting for the whole program, and other threads would see even a brief change to it.
It is kept in the `_csv` module, so a second instance of that module has a limit of its own.
"""

import importlib.util
from types import ModuleType


def _unlimited_csv() -> ModuleType:
    spec = importlib.util.find_spec("_csv")
    assert spec is not None and spec.loader is not None
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    module.field_size_limit(2**31 - 1)
    return module


_csv = _unlimited_csv()
reader = _csv.reader
Error: type[Exception] = _csv.Error
