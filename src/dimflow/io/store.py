"""Intermediate files: .npy arrays beside a JSON record of what they are and how they were made."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dimflow.core.errors import InputError, SpoiltError

FORMAT = 1


def write_record(path: Path, facts: Mapping[str, Any]) -> None:
    """Written last and renamed into place, so that a record always stands for finished work."""
    partial = path.with_suffix(".partial")
    text = json.dumps({"format": FORMAT, **facts}, indent=1, allow_nan=False, default=np.generic.item)
    partial.write_text(text, encoding="utf-8")
    partial.replace(path)


@contextmanager
def _whole(path: str | Path) -> Iterator[None]:
    try:
        yield
    except FileNotFoundError:
        raise InputError(f"{path} is missing. Run the whole study again to rebuild it.") from None
    except (ValueError, EOFError) as error:
        raise SpoiltError(
            f"{path} is damaged ({error}). Run the whole study again to rebuild it.", [str(path)]
        ) from None


def read_record(path: str | Path) -> Any:
    with _whole(path):
        record = json.loads(Path(path).read_bytes())
    if record.get("format", FORMAT) > FORMAT:
        raise InputError(
            f"{path} was written by a newer dimflow (format {record['format']}). Upgrade dimflow."
        )
    return record


def save_array(path: Path, array: NDArray[Any] | None) -> None:
    """A declared file must exist, so None is stored as an empty array."""
    with path.open("wb") as file:
        np.save(file, np.empty(0) if array is None else array, allow_pickle=False)


def load_array(path: str | Path) -> NDArray[Any]:
    with _whole(path):
        return np.asarray(np.load(path, mmap_mode="r", allow_pickle=False))
