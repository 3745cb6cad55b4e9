"""Texts, which become points only through a model."""

from collections.abc import Sequence
from typing import Any, NamedTuple


class Reading(NamedTuple):
    column: str | None = None
    labels: str | None = None
    separator: str | None = None
    header: int | bool | None = None
    samples: int | None = None
    seed: Sequence[Any] = (0, "")
