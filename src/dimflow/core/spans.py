"""Unbroken stretches of a signal."""

import numpy as np
from numpy.typing import NDArray

Mask = NDArray[np.bool_]


def spans_of(mask: Mask) -> list[tuple[int, int]]:
    """The (start, stop) of each run of True."""
    edges = np.flatnonzero(np.diff(mask, prepend=False, append=False))
    return list(zip(edges[::2].tolist(), edges[1::2].tolist(), strict=True))


def stalled(unchanged: Mask, least: int) -> Mask:
    """Samples in a run of at least `least` equal ones. `unchanged[i]` says that sample i + 1 equals sample i."""
    mask = np.zeros(len(unchanged) + 1, bool)
    for start, stop in spans_of(unchanged):
        mask[start : stop + 1] |= stop + 1 - start >= least
    return mask
