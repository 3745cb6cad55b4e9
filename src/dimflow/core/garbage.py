"""Python's search for reference cycles, which slows a short command's imports and exit, and finds little."""

import atexit
import gc


def collect_rarely() -> None:
    """For the command, the workflow and its jobs, which own their process. Not at all as it ends."""
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
