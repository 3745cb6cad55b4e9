"""Arrange points for the search: in compact leaves, each with a bounding box on the principal axes."""

from typing import NamedTuple

import numpy as np

from dimflow.arrays import FloatArray, IntArray, slabs
from dimflow.parallel import map_threaded
from dimflow.search.distinct import signatures

LEAF = 256
BOX_AXES = 16
SAMPLE = 512


class Layout(NamedTuple):
    """Every array is in leaf order; `rows` leads back to the caller's order."""

    rows: IntArray
    times: IntArray
    # Orders equidistant neighbours in a way that no shift, scaling or reordering changes.
    tie_breaks: FloatArray
    projected: FloatArray
    box_low: FloatArray
    box_high: FloatArray
    # A power of two that brings the centred points into [-1, 1].
    scale: float
    center: FloatArray


def arrange(points: FloatArray, chosen: IntArray, times: IntArray, threads: int) -> Layout:
    """`chosen` are the rows to search, in rising order, and `times` go with them."""
    n, d = len(chosen), points.shape[1]
    few = points[chosen[:: max(1, n // 16)]].astype(np.float64)
    center, (keys, sizes) = np.median(few, axis=0), signatures(points)
    # No centred coordinate exceeds this. Where the data lies far from zero, the first bound is much too large.
    reach = sizes.max() + np.abs(center).max()
    if reach > 1e3 * np.abs(few - center).max():
        reach = max((points.max(axis=0) - center).max(), (center - points.min(axis=0)).max())
    scale = float(np.ldexp(1.0, -np.frexp(reach)[1]))

    # With only a few leaves in many dimensions, boxes would rule out less than they cost.
    projected = np.zeros((n, 1))
    if n > 8 * LEAF or d <= BOX_AXES:
        axes = _principal_axes((points[chosen[:: max(1, n // SAMPLE)]] - center) * scale) * scale
        projected = np.concatenate(
            map_threaded(lambda slab: (points[chosen[slab]] - center) @ axes, slabs(n, 8 * d), threads)
        )
    order = leaf_order(projected)
    rows, projected = chosen[order].astype(np.int64), projected[order]
    starts = np.arange(0, n, LEAF)
    rounding = 4 * d**1.5 * np.finfo(np.float64).eps
    return Layout(
        rows=rows,
        times=times[order].astype(np.int64),
        tie_breaks=keys[rows],
        center=center,
        projected=projected,
        box_low=np.minimum.reduceat(projected, starts) - rounding,
        box_high=np.maximum.reduceat(projected, starts) + rounding,
        scale=scale,
    )


def _principal_axes(sample: FloatArray) -> FloatArray:
    """Orthonormal axes near the leading principal ones. Any such axes give valid bounds."""
    sample = sample - sample.mean(axis=0)
    basis = np.random.default_rng(0).standard_normal((sample.shape[1], min(sample.shape[1], BOX_AXES)))
    for _ in range(3):
        basis = np.linalg.qr(sample.T @ (sample @ basis)).Q
    along = sample @ basis
    return basis @ np.linalg.eigh(along.T @ along).eigenvectors


def leaf_order(projected: FloatArray) -> IntArray:
    """Split along the widest axis, again and again, until each part is one leaf."""
    rows = np.arange(len(projected))
    parts = [rows]
    while parts:
        part = parts.pop()
        if len(part) > LEAF:
            axis = projected[part[:: len(part) // 128]].var(axis=0).argmax()
            middle = -(-len(part) // (2 * LEAF)) * LEAF
            part[:] = part[np.argpartition(projected[part, axis], middle)]
            parts += [part[:middle], part[middle:]]
    return rows
