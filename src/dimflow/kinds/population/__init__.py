"""Neural populations, in which each time bin is a sample and each unit a feature."""

from collections.abc import Sequence
from typing import Any, NamedTuple


class Reading(NamedTuple):
    separator: str | None = None
    header: int | bool | None = None
    decimal: str | None = None
    covariates: str | None = None
    rate: float | None = None
    key: Sequence[str] = ()
    samples_axis: str | None = None
    bin: float | None = None
    trial_length: int | None = None
    trials: str | None = None
    smooth: float | None = None
    zscore: bool = False
    source: str | None = None
    units: int = 128
    rank: int | None = None
    seed: Sequence[Any] = (0,)
    delay: dict[str, Any] | None = None
    match_rate: float | None = None
