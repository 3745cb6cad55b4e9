"""Remove the bias that neighbours in time put on the estimates of a time series.

A Theiler window alone overshoots on smooth data, and thinning alone leaves too few points.
So the window comes first, and then the least thinning after which it is enough.
"""

from collections.abc import Iterator

import numpy as np

from dimflow.core.arrays import GAP, FloatArray, IntArray, slabs
from dimflow.core.errors import InputError
from dimflow.search.exact import fewest_allowed, nearest

WINDOW_IN_DECAY_TIMES = 5
STEP_TO_NEIGHBOR_RATIO = 0.8
# The usual k. Against the first neighbour, 2 to 8 smooth channels pass too early and read up to 30% high.
REFERENCE_NEIGHBOR = 20
PROBES = 1000
FEWEST_NEIGHBORS = 30


def unbroken(values: np.ndarray, times: IntArray) -> list[np.ndarray]:
    """The values of each trial, or stretch without a gap."""
    return np.split(values, np.flatnonzero(np.diff(times) > 1) + 1)


def decay_time(points: FloatArray, times: IntArray) -> int:
    """The first lag at which the channels' summed autocovariance falls to 1/e. No lag spans a gap."""
    from scipy import fft

    segments = unbroken(points, times)
    mean = points.mean(axis=0, dtype=np.float64)
    covariance = np.zeros(max(map(len, segments)) + 1)
    for segment in segments:
        size = fft.next_fast_len(2 * len(segment), real=True)
        power = np.zeros(size // 2 + 1)
        for channels in slabs(points.shape[1], len(segment)):
            spectrum = fft.rfft((segment[:, channels] - mean[channels]).T, size)
            power += (spectrum.real**2 + spectrum.imag**2).sum(axis=0)
        covariance[: len(segment)] += fft.irfft(power, size)[: len(segment)]
    return int(np.argmax(covariance <= covariance[0] / np.e))


def theiler_window(points: FloatArray, times: IntArray) -> int:
    return WINDOW_IN_DECAY_TIMES * decay_time(points, times)


def strides() -> Iterator[int]:
    """1, 2, 3, 4, 6, 8, 12, ..."""
    yield 1
    for power in range(30):
        yield from (2 << power, 3 << power)


def thin(rows: IntArray, times: IntArray, stride: int) -> IntArray:
    """Counting from the start of each trial."""
    return rows[times[rows] % GAP % stride == 0]


def least_stride(
    points: FloatArray, rows: IntArray, times: IntArray, window: int, threads: int | None
) -> int:
    """The first stride at which a step in time nearly spans a neighbourhood."""
    for stride in strides():
        kept = thin(rows, times, stride)
        if len(kept) == 0 or fewest_allowed(times[kept], window) < FEWEST_NEIGHBORS:
            break
        probes = np.flatnonzero(np.diff(times[kept]) == stride)
        if len(probes) == 0:
            return stride
        probes = probes[np.linspace(0, len(probes) - 1, min(PROBES, len(probes))).astype(int)]
        steps = np.linalg.norm(points[kept[probes + 1]].astype(np.float64) - points[kept[probes]], axis=1)
        reach, _ = nearest(
            points,
            REFERENCE_NEIGHBOR,
            rows=kept,
            queries=probes,
            times=times[kept],
            window=window,
            threads=threads,
        )
        if np.median(steps) >= STEP_TO_NEIGHBOR_RATIO * np.median(reach[:, -1]):
            return stride
    raise InputError(
        f"{len(rows)} samples that stay correlated for {window} hold too few independent ones. "
        "Use a longer recording, reject less of it, or remove slow drift with a high-pass filter."
    )
