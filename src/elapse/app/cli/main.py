"""The entry point: dispatch, exit status, and never a traceback."""

import gc
import importlib
import io
import os
import sys
from collections.abc import Sequence
from types import ModuleType

from elapse.app import system_libraries
from elapse.app.cli.output import say
from elapse.app.cli.parser import parse
from elapse.engine.errors import explained

INTERRUPTED = 130


def main(arguments: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    options = parse(sys.argv[1:] if arguments is None else list(arguments))
    try:
        if sys.platform == "darwin":
            importlib.import_module("open3d")  # It has crashed there when torch was imported first.
        module, function = options.handler
        succeeded = getattr(_imported(f"elapse.app.{module}"), function)(options)
        sys.stdout.flush()
    except KeyboardInterrupt:
        say("Stopped.")
        return INTERRUPTED
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except Exception as error:
        if os.environ.get("ELAPSE_DEBUG"):
            raise
        missing = isinstance(error, ImportError) and system_libraries.advice()
        say(f"elapse: {missing or explained(error)}")
        return 1
    return 0 if succeeded else 1


def _imported(name: str) -> ModuleType:
    """Torch makes a great many lasting objects, which the collector need not walk, now or at exit."""
    gc.disable()
    try:
        return importlib.import_module(name)
    finally:
        gc.freeze()
        gc.enable()
