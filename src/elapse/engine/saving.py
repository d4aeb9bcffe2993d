"""Writing a file whole or not at all."""

import os
import tempfile
from pathlib import Path

PARTIAL = ".partial"


def save_atomically(path: Path, content: bytes) -> None:
    """The file is readable by its owner only, since whatever Elapse writes shows someone's face."""
    path.parent.mkdir(parents=True, exist_ok=True)
    handle, partial = tempfile.mkstemp(PARTIAL, ".", path.parent)
    try:
        with os.fdopen(handle, "wb") as file:
            file.write(content)
            file.flush()
            os.fsync(handle)
        os.replace(partial, path)
    except BaseException:
        Path(partial).unlink(missing_ok=True)
        raise
