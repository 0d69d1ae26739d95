"""Sparing a short command the work that Python would do for nothing. Most of its time goes into loading libraries."""

import atexit
import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager

# Where these are installed, CmdStanPy loads the first and SciPy the second. No command uses either.
UNUSED_LIBRARIES = ("xarray", "pytest")
# Python looks for garbage after every 2,000 new objects. Loading libraries makes a million, and hardly any garbage.
OBJECTS_PER_COLLECTION = 100_000


@contextmanager
def quick_start() -> Iterator[None]:
    """Hide the unused libraries and collect garbage seldom, while a command runs."""
    hidden = [name for name in UNUSED_LIBRARIES if name not in sys.modules]
    usual_thresholds = gc.get_threshold()
    # An import of a name that stands for None raises ImportError, which those libraries expect.
    sys.modules.update(dict.fromkeys(hidden))  # type: ignore[arg-type]
    gc.set_threshold(OBJECTS_PER_COLLECTION)
    # At the exit, too, Python would search all that it has loaded for garbage.
    atexit.register(gc.freeze)
    try:
        yield
    finally:
        gc.set_threshold(*usual_thresholds)
        for name in hidden:
            del sys.modules[name]
