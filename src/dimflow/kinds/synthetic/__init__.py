"""Simulated point sets."""

from collections.abc import Sequence
from typing import Any, NamedTuple


class Reading(NamedTuple):
    source: str
    samples: int
    dimension: int
    ambient_dim: int | None
    noise: float
    seed: Sequence[Any]
