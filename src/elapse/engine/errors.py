"""The one exception that the window and the command show to users as it is."""


class ElapseError(Exception):
    """Something the user can understand and put right; the message says what."""


def explained(error: Exception) -> str:
    """Any failure as one plain sentence."""
    if isinstance(error, ElapseError):
        return str(error)
    if isinstance(error, OSError) and error.strerror:
        return f"{error.strerror}: {error.filename}" if error.filename else f"{error.strerror}."
    if isinstance(error, MemoryError):
        return "This computer ran out of memory."
    return f"Unexpected {type(error).__name__}: {error}"
