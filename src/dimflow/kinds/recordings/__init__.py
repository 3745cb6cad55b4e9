"""EEG, iEEG, MEG and fNIRS, in which each time point is a sample."""

from collections.abc import Sequence
from typing import Any, NamedTuple


class Reading(NamedTuple):
    resample: float | None
    band: list[Any] | None
    notch: float | None
    reference: str | None
    reject: float | dict[str, float] | None
    narrow_band: list[float] | None
    zscore: bool
    duration: float | None = None
    channels: dict[str, Any] | None = None
    screen: bool = True
    annotation: str = ""
    scores: str = ""
    # The channels, if it has them, that an analysis takes for a score.
    score_channels: Sequence[str] = ()
    rank: int | str | None = None
    peers: Sequence[Sequence[str]] = ()
    noise_floor: float | None = None
    event: str = ""
    epoch_span: Sequence[float | None] | None = None
    # Whether the band may lose its lower edge, where a file's epochs are too short for that.
    band_may_yield: bool = False
    hypnogram: str = ""
    stage_seconds: float = 30
    delay: dict[str, Any] | None = None
