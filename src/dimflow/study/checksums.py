"""What is learnt of a file, such as its SHA-256, is remembered, so that only a changed one is read again."""

import json
import os
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from hashlib import file_digest, sha256
from pathlib import Path
from typing import Any
from uuid import uuid4

from dimflow.core.errors import InputError

# What only saves time, or can be written again. Results are whole without it.
SCRATCH = Path(".snakemake", "dimflow")
# A file may change again within one tick of its file system's clock, so a newer one is not remembered.
SETTLED_NANOSECONDS = 2 * 10**9


def digest(text: str) -> str:
    return sha256(text.encode()).hexdigest()[:16]


def write_whole(path: Path, text: str) -> None:
    """Jobs on a cluster may write the same file at once."""
    path.parent.mkdir(parents=True, exist_ok=True)
    (partial := path.with_suffix(f".{uuid4().hex}")).write_text(text)
    partial.replace(path)


@cache
def _memory(working_directory: str) -> dict[str, list[Any]]:
    try:
        return json.loads(Path(working_directory, SCRATCH, "checksums.json").read_bytes())
    except (OSError, ValueError):
        return {}


def save_checksums() -> None:
    path, text = SCRATCH / "checksums.json", json.dumps(_memory(str(Path.cwd())))
    with suppress(OSError):
        if not path.exists() or path.read_text() != text:
            write_whole(path, text)


def remembered(path: str, purpose: str, learn: Callable[[str], Any]) -> Any:
    # Path is several times slower, over 100,000 images.
    known, about = _memory(os.getcwd()), os.stat(path)  # noqa: PTH109, PTH116
    # No program can set the time of a change of status back, and a renaming moves it too.
    stamp = f"{purpose} {about.st_size} {about.st_mtime_ns} {about.st_ctime_ns} {about.st_ino}"
    if known.get(path, [""])[0] == stamp:
        return known[path][1]
    found = learn(path)
    if time.time_ns() - about.st_ctime_ns > SETTLED_NANOSECONDS:
        known[path] = [stamp, found]
    return found


def _sha256(path: str) -> str:
    with open(path, "rb") as file:  # noqa: PTH123
        return file_digest(file, "sha256").hexdigest()


def checksum(path: str) -> str:
    try:
        return remembered(path, "sha256", _sha256)
    except OSError as error:
        raise InputError(
            f"{path} cannot be read ({error.strerror}). Correct it, or list it under 'exclude'."
        ) from None
