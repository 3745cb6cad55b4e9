"""Count spikes in bins, and smooth the counts."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.ndimage import gaussian_filter1d

from dimflow.core.arrays import FloatArray
from dimflow.core.errors import InputError

MOST_BINNED_VALUES = 10**9


def bin_counts(spans: Sequence[tuple[float, float]], width: float) -> list[int]:
    return [int((stop - start) / width + 1e-9) for start, stop in spans]


def require_bin(width: float | None) -> float:
    if width is None:
        raise InputError("spike times must be counted in bins. Set 'bin', in seconds, such as 0.05.")
    return width


def count_spikes(
    spike_times: Sequence[Any], width: float, spans: Sequence[tuple[float, float]]
) -> list[FloatArray]:
    """Counts in whole bins from the start of each span; a last, partial bin would read too low."""
    trains = [np.sort(np.asarray(train, float)) for train in spike_times]
    if not width > 0 or not all(np.isfinite(train).all() for train in trains):
        raise InputError("the bin must be positive, and the spike times finite. Check both.")
    sizes = bin_counts(spans, width)
    if not 0 < sum(sizes) * len(trains) <= MOST_BINNED_VALUES:
        raise InputError(
            f"bins of {width:g} s give {sum(sizes):,} samples of {len(trains)} units, which is none or over"
            f" the limit of {MOST_BINNED_VALUES:,} values. Check that the times are in seconds, and change"
            " 'bin'."
        )
    # Times from a sampling clock fall exactly on edges, where rounding must not decide their bin.
    edges = [
        start + width * (np.arange(size + 1) - 1e-9)
        for (start, _), size in zip(spans, sizes, strict=True)
        if size
    ]
    return [
        np.column_stack([np.diff(np.searchsorted(train, bounds)) for train in trains]).astype(np.float32)
        for bounds in edges
    ]


def smoothed(piece: FloatArray, sd_in_bins: float | None) -> FloatArray:
    return gaussian_filter1d(piece, sd_in_bins, axis=0, mode="reflect") if sd_in_bins else piece


def bin_spikes(
    spike_times: Sequence[Any],
    bin: float,
    *,
    smooth: float | None = None,
    trials: Sequence[tuple[float, float]] | None = None,
) -> FloatArray:
    """Spike counts as time x units, from one array of times for each unit. `smooth` is a Gaussian's SD; all in seconds.

    With `trials`, as (start, stop) pairs, the result is trials x time x units, cut to the shortest, and nothing
    is smoothed across trials.
    """
    pieces = count_spikes(spike_times, bin, whole_span(spike_times) if trials is None else trials)
    pieces = [smoothed(piece, smooth and smooth / bin)[: min(map(len, pieces))] for piece in pieces]
    return pieces[0] if trials is None else np.array(pieces)


def whole_span(spike_times: Sequence[Any]) -> list[tuple[float, float]]:
    times = np.concatenate([np.asarray(train, float) for train in spike_times] or [np.empty(0)])
    if not len(times):
        raise InputError("there are no spikes. Check the file.")
    return [(times.min(), times.max())]
