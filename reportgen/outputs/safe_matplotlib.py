"""Import matplotlib under any MPLBACKEND.

A notebook passes that variable on to programs that lack its backend, and matplotlib then refuses to be imported.
Drawing to a file needs no backend.
"""

import contextlib
import os
import sys

__all__ = ["Axes", "Figure", "MaxNLocator", "matplotlib"]

_backend = None if "matplotlib" in sys.modules else os.environ.pop("MPLBACKEND", None)
try:
    import matplotlib
finally:
    if _backend is not None:
        os.environ["MPLBACKEND"] = _backend

from matplotlib.axes import Axes  # noqa: E402
from matplotlib.figure import Figure  # noqa: E402
from matplotlib.ticker import MaxNLocator  # noqa: E402

if _backend:
    # The calling program's own plots get the backend that it asked for, if that exists.
    with contextlib.suppress(ValueError):
        matplotlib.rcParams["backend"] = _backend
