"""Arrange points for the search: in compact leaves, each with a bounding box on the principal axes."""

from typing import NamedTuple

import numpy as np

from dimflow.core.arrays import FloatArray, IntArray, read_only, slabs, unit_scale
from dimflow.core.errors import InputError
from dimflow.core.parallel import map_threaded
from dimflow.kernels.compiled import kernel
from dimflow.search.distinct import signatures

# One point for each bit of an integer.
LEAF = 64
# Principal axes in a point's sketch, and in a leaf's box.
AXES, BOX_AXES = 16, 8
SAMPLE = 512
# Sketches repay their cost if they hold this share of the variance.
SKETCH_FROM = 0.7
FEW_POINTS = 2048
# Beyond this ratio of sizes, the squares of the smaller distances underflow.
WIDEST_RANGE = 1e120


class Layout(NamedTuple):
    """Every array is in leaf order; `rows` leads back to the caller's order."""

    rows: IntArray
    times: IntArray
    # Orders equidistant neighbours in a way that no shift, scaling or reordering changes.
    tie_breaks: FloatArray
    # Coordinates on the leading principal axes.
    projected: FloatArray
    # More of those axes, or no rows where they would tell too little of the distances.
    sketches: FloatArray
    box_low: FloatArray
    box_high: FloatArray
    # Each leaf's mean, and its points' mean squared distance from that.
    means: FloatArray
    spreads: FloatArray
    # A power of two that brings the centred points into [-1, 1].
    scale: float
    center: FloatArray


def arrange(points: FloatArray, chosen: IntArray, times: IntArray, threads: int) -> Layout:
    """`chosen` are the rows to search, in rising order, and `times` go with them."""
    n, d = len(chosen), points.shape[1]
    few = points[chosen[:: max(1, n // 16)]].astype(np.float64)
    # A median that is one of the values, and so exact in the points' own type.
    center = np.sort(few, axis=0)[len(few) // 2]
    keys, sizes = signatures(points, chosen)
    # No centred coordinate exceeds this. Where the data lies far from zero, the first bound is much too large.
    spreads = np.abs(few / 2 - center / 2).max(axis=1)
    if (usual := np.median(spreads)) and sizes.max() / WIDEST_RANGE > max(usual, np.abs(center).max()):
        raise InputError(
            f"row {chosen[sizes.argmax()]} holds a value of size {sizes.max():.3g}, beside which the distances"
            " between other rows cannot be computed. Correct it, or drop that row."
        )
    reach = sizes.max() + np.abs(center).max()
    if reach / 2e3 > spreads.max():
        reach = max(np.abs(points[chosen[slab]] - center).max() for slab in slabs(n, d))
    scale = float(unit_scale(reach, points.dtype))

    # With only a few leaves in many dimensions, boxes would rule out less than they cost.
    projected, explained = np.zeros((n, 1)), 0.0
    if n > FEW_POINTS or d <= AXES:
        axes, explained = principal_axes((points[chosen[:: max(1, n // SAMPLE)]] - center) * scale)
        axes *= scale
        projected = np.concatenate(
            map_threaded(lambda slab: (points[chosen[slab]] - center) @ axes, slabs(n, 8 * d), threads)
        )
    order = leaf_order(projected[:, :BOX_AXES])
    rows, projected = chosen[order].astype(np.int64), projected[order]
    boxed, starts = np.ascontiguousarray(projected[:, :BOX_AXES]), np.arange(0, n, LEAF)
    counts = np.diff(starts, append=n)
    means = np.add.reduceat(boxed, starts) / counts[:, None]
    mean_squares = np.add.reduceat(np.einsum("ij,ij->i", boxed, boxed), starts) / counts
    rounding = 4 * d**1.5 * np.finfo(np.float64).eps
    return Layout(
        rows=rows,
        times=times[order].astype(np.int64),
        tie_breaks=keys[order],
        center=center.astype(points.dtype),
        projected=boxed,
        sketches=read_only(projected[: n * (d > 2 * AXES and explained > SKETCH_FROM)]),
        box_low=np.minimum.reduceat(boxed, starts) - rounding,
        box_high=np.maximum.reduceat(boxed, starts) + rounding,
        means=means,
        spreads=mean_squares - np.einsum("ij,ij->i", means, means),
        scale=scale,
    )


def principal_axes(sample: FloatArray) -> tuple[FloatArray, float]:
    """Orthonormal axes near the leading principal ones (any would do for bounds), and their share of variance."""
    sample = sample - sample.mean(axis=0)
    basis = np.random.default_rng(0).standard_normal((sample.shape[1], min(sample.shape[1], AXES)))
    for _ in range(3):
        basis = np.linalg.qr(sample.T @ (sample @ basis)).Q
    along = sample @ basis
    variances, turn = np.linalg.eigh(along.T @ along)
    return basis @ turn[:, ::-1], variances.sum() / (np.square(sample).sum() or 1)


def leaf_order(projected: FloatArray) -> IntArray:
    """Split along the widest axis, again and again, until each part is one leaf."""
    rows = np.arange(len(projected))
    # Parts of one size are split together.
    starts_by_size = {len(rows): [0]}
    while (size := max(starts_by_size)) > LEAF:
        starts = np.array(starts_by_size.pop(size))
        places = starts[:, None] + np.arange(size)
        parts, middle = rows[places], -(-size // (2 * LEAF)) * LEAF
        widest = projected[parts[:, :: size // 32]].var(axis=1).argmax(axis=1)
        halves = np.argpartition(projected[parts, widest[:, None]], middle, axis=1)
        rows[places] = np.take_along_axis(parts, halves, axis=1)
        starts_by_size.setdefault(middle, []).extend(starts)
        starts_by_size.setdefault(size - middle, []).extend(starts + middle)
    return rows


@kernel(fastmath=True)
def leaf_gaps(layout: Layout, low: FloatArray, high: FloatArray) -> FloatArray:
    """A lower bound on the squared distance from a box to each leaf."""
    lows, highs = layout.box_low, layout.box_high
    gaps = np.empty(len(lows))
    for leaf in range(len(lows)):
        total = 0.0
        for axis in range(len(low)):
            total += max(lows[leaf, axis] - high[axis], low[axis] - highs[leaf, axis], 0.0) ** 2
        gaps[leaf] = total * (1 - 1e-9)
    return gaps
