"""What a face can be aged to, and the captions that say what was done to it."""

YOUNGEST, OLDEST = 1, 85
LARGEST_YAW = 90
POSE_EXPORT_SIZE = 768
SEXES: dict[str | None, int] = {None: 0, "female": -1, "male": 1}


def age_caption(source_age: float, age: float) -> str:
    return f"Age changed from {source_age:.0f} to {age:.0f}"


def pose_caption(yaw: float) -> str:
    return f"Turned in 3D to {round(yaw)}°"
