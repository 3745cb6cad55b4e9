"""The SHA-256 of input files. They are remembered between runs, so that only a changed file is read again."""

import json
import os
import time
from contextlib import suppress
from functools import cache
from hashlib import file_digest
from pathlib import Path
from uuid import uuid4

from dimflow.errors import InputError

# A file may change again within one tick of its file system's clock, so a newer one is not remembered.
SETTLED_NANOSECONDS = 2 * 10**9


def _memory(working_directory: str) -> Path:
    return Path(working_directory, ".snakemake", "dimflow-checksums.json")


@cache
def _remembered(working_directory: str) -> dict[str, list[str]]:
    try:
        return json.loads(_memory(working_directory).read_bytes())
    except (OSError, ValueError):
        return {}


def save_checksums() -> None:
    """For later runs, and for this run's jobs. Without it they are only slower."""
    path, text = _memory(str(Path.cwd())), json.dumps(_remembered(str(Path.cwd())))
    with suppress(OSError):
        if not path.exists() or path.read_text() != text:
            (partial := path.with_suffix(f".{uuid4().hex}")).write_text(text)
            partial.replace(path)


def checksum(path: str) -> str:
    # Path is several times slower, over 100,000 images.
    known = _remembered(os.getcwd())  # noqa: PTH109
    try:
        about = os.stat(path)  # noqa: PTH116
        # No program can set the time of a change of status back, and a renaming moves it too.
        stamp = f"{about.st_size} {about.st_mtime_ns} {about.st_ctime_ns} {about.st_ino}"
        if known.get(path, [""])[0] == stamp:
            return known[path][1]
        with open(path, "rb") as file:  # noqa: PTH123
            found = file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise InputError(
            f"{path} cannot be read ({error.strerror}). Correct it, or list it under 'exclude'."
        ) from None
    if time.time_ns() - about.st_ctime_ns > SETTLED_NANOSECONDS:
        known[path] = [stamp, found]
    return found
