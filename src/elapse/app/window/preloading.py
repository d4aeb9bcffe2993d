"""Loading the largest native libraries without holding Python's lock, which would stall the window."""

import ctypes
import os
import sys
from importlib.util import find_spec
from pathlib import Path

_LIBRARIES = {"torch": "lib/libtorch_cpu.so", "cv2": "cv2.abi3.so", "open3d": "**/pybind*.so"}


def load_large_libraries() -> None:
    """An import holds the lock while it loads one. A call to the C library's own loader does not."""
    if sys.platform != "linux":
        return
    for package, pattern in _LIBRARIES.items():
        if (spec := find_spec(package)) and spec.origin:
            for library in Path(spec.origin).parent.glob(pattern):
                ctypes.CDLL(None).dlopen(os.fsencode(library), os.RTLD_NOW)
