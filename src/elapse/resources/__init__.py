"""The project's own weights, calibration tables and icon."""

import os
from pathlib import Path

FOLDER = Path(__file__).parent


def models_folder() -> Path:
    """The shipped models, unless ELAPSE_MODELS names a folder of retrained ones."""
    return Path(os.environ.get("ELAPSE_MODELS") or FOLDER / "models")
