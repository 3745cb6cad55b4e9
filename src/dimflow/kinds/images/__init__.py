"""Sets of images, each of which is a sample."""

from collections.abc import Sequence
from typing import Any, NamedTuple


class Reading(NamedTuple):
    source: str | None = None
    split: str | None = None
    key: str | None = None
    labels: str | None = None
    exclude: Sequence[str] = ()
    skip: int | None = None
    samples: int | None = None
    seed: Sequence[Any] = (0, "")


DEFAULT_SPLIT, RAW_SIZE = "test", (16, 32)
BUNDLED = ("sklearn_digits", "sklearn_patches")
