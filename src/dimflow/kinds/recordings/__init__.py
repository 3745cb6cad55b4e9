"""EEG, iEEG, MEG and fNIRS, in which each time point is a sample."""

from typing import Any, NamedTuple


class Reading(NamedTuple):
    resample: float | None
    band: list[float] | None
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
