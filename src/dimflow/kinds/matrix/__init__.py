"""A table or array of numbers."""

from collections.abc import Sequence
from typing import Any, NamedTuple


class Reading(NamedTuple):
    separator: str | None = None
    header: int | bool | None = None
    decimal: str | None = None
    covariates: str | None = None
    rate: float | None = None
    key: Sequence[str] = ()
    samples_axis: str = "rows"
    labels: Sequence[str] = ()
    features: Sequence[str] = ()
    delay: dict[str, Any] | None = None
    pooling: str | None = None
    mask: str | None = None
