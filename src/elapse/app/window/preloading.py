"""Loading torch's large library without holding Python's lock, which would stall the window."""

import ctypes
import os
import sys
from importlib.util import find_spec
from pathlib import Path


def preload_torch() -> None:
    """An import holds the lock while it loads one. A call to the C library's own loader does not.

    This is safe only for a library that never calls Python. Open3D's takes Python's lock while it
    holds the loader's, and so deadlocks with any thread that is loading something else.
    """
    if sys.platform == "linux" and (spec := find_spec("torch")) and spec.origin:
        library = Path(spec.origin).with_name("lib") / "libtorch_cpu.so"
        ctypes.CDLL(None).dlopen(os.fsencode(library), os.RTLD_NOW)
