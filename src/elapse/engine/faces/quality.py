"""Plain warnings about a face that will match less reliably."""

import cv2
import numpy as np

from elapse.engine.faces.face import TURNED

SMALL_EYE_DISTANCE = 20
BLURRED = 0.052


def sharpness(identity_crop: np.ndarray) -> float:
    """Fine detail as a share of all contrast, over the eyes, nose and mouth."""
    grey = _features(identity_crop).astype(np.float32)
    fine, whole = (cv2.meanStdDev(x)[1].item() for x in (grey - cv2.blur(grey, (3, 3)), grey))
    return fine / (whole + 1e-3)


def is_hard(warnings: tuple[str, ...]) -> bool:
    return any(warning.startswith(("Small", "Blurred", "Turned")) for warning in warnings)


def quality_warnings(
    identity_crop: np.ndarray, eye_distance: float, yaw: float, pitch: float, age: float
) -> tuple[str, ...]:
    levels = np.sort(_features(identity_crop), axis=None, kind="stable")
    # Judged by the extremes, not the mean, so that dark skin is not called underexposed.
    shadows, highlights = levels[len(levels) // 20], levels[-len(levels) // 100]
    checks = {
        f"Small face: {eye_distance:.0f} px between the eyes": eye_distance < SMALL_EYE_DISTANCE,
        "Blurred": sharpness(identity_crop) < BLURRED,
        "Underexposed": highlights < 60,
        "Overexposed": shadows > 185,
        TURNED: abs(yaw) > 40 or abs(pitch) > 30,
        "Very young: small children's faces are alike and change fast": age < 6,
    }
    return tuple(warning for warning, applies in checks.items() if applies)


def _features(identity_crop: np.ndarray) -> np.ndarray:
    return cv2.cvtColor(identity_crop[40:100, 30:82], cv2.COLOR_RGB2GRAY)
