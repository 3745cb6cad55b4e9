"""Rows far outside the data. A group of them has ordinary neighbourhoods, yet takes over the variance."""

import numpy as np

from dimflow.core.arrays import FloatArray, IntArray, slabs
from dimflow.sampling.screening.tails import beyond_the_tail
from dimflow.search.layout import principal_axes

PROBES = 512
LEAST_GAP = 1.5
# An axis is examined by itself if it holds this share of the leading one's variance.
LEADING_SHARE = 0.03
# Along one axis, a rare count or category also leaves a gap, so a wider one is asked for.
LEAST_GAP_ON_AXIS = 2.5


def far_by_distance(matrix: FloatArray, rows: IntArray) -> IntArray:
    probes = rows[:: max(1, len(rows) // 32)]
    return rows[beyond_the_tail(np.median(matrix[np.ix_(probes, rows)], axis=0), LEAST_GAP)]


def far_rows(points: FloatArray, rows: IntArray) -> IntArray:
    """Far from the median point, in all or along one of the leading principal axes."""
    few = points[rows[:: max(1, len(rows) // 64)]]
    centre = np.sort(few, axis=0)[len(few) // 2]
    lengths, along = np.empty(len(rows)), []
    # A value such as 1e200 overflows to infinity, which is far enough.
    with np.errstate(all="ignore"):
        unit = np.median(np.abs(few - centre).max(axis=1))
        probes = (points[rows[:: max(1, len(rows) // PROBES)]] - centre) / unit
        axes = principal_axes(np.nan_to_num(probes.astype(np.float64)).clip(-1e6, 1e6))[0].astype(
            points.dtype
        )
        for slab in slabs(len(rows), 8 * points.shape[1]):
            offsets = points[rows[slab]]
            offsets -= centre
            offsets /= unit
            lengths[slab] = np.sqrt(np.einsum("ij,ij->i", offsets, offsets))
            along.append(axes.T @ offsets.T)
    if len(far := beyond_the_tail(np.nan_to_num(lengths, nan=np.inf), LEAST_GAP)):
        return rows[far]
    sizes = np.abs(np.hstack(along))
    variances = np.einsum("ij,ij->i", sizes, sizes)
    for own in sizes[variances >= LEADING_SHARE * variances.max()]:
        # Only what reaches as far as the whole cloud is wide: a thin axis makes a gap of any small step.
        if own.max() > 1.5 * np.median(lengths) and len(far := beyond_the_tail(own, LEAST_GAP_ON_AXIS)):
            return rows[far]
    return rows[:0]
