"""Sound, in which each window is a sample."""

from collections.abc import Sequence
from typing import Any, NamedTuple


class Reading(NamedTuple):
    rate: int
    window: int
    step: int
    samples: int | None = None
    seed: Sequence[Any] = (0,)
    clip: float | None = None
