"""Arrange points for the search: in compact leaves, each with a bounding box on the principal axes."""

from typing import NamedTuple

import numpy as np

from dimflow.arrays import FloatArray, IntArray, read_only, slabs
from dimflow.search.distinct import signatures

LEAF = 256
BOX_AXES = 16
SAMPLE = 1024


class Layout(NamedTuple):
    """Every array is in leaf order; `rows` leads back to the caller's order."""

    rows: IntArray
    times: IntArray
    # Orders equidistant neighbours in a way that no shift, scaling or reordering changes.
    tie_breaks: FloatArray
    # float32 rows (x, |x|^2, 1), whose product with (-2q, 1, |q|^2) is a squared distance.
    packed: FloatArray
    projected: FloatArray
    box_low: FloatArray
    box_high: FloatArray
    # A power of two that brings the centred points into [-1, 1].
    scale: float


def arrange(points: FloatArray, chosen: IntArray, times: IntArray) -> Layout:
    """`chosen` are the rows to search, in rising order, and `times` go with them."""
    n, d = len(chosen), points.shape[1]
    sample = points[chosen[:: max(1, n // SAMPLE)]].astype(np.float64)
    center = np.median(sample[:: max(1, len(sample) // 64)], axis=0)
    reach = max((points.max(axis=0) - center).max(), (center - points.min(axis=0)).max())
    scale = float(np.ldexp(1.0, -np.frexp(reach)[1]))
    axes = _principal_axes((sample - center) * scale) * scale

    projected = np.concatenate([(points[chosen[slab]] - center) @ axes for slab in slabs(n, d)])
    order = leaf_order(projected)
    rows, projected = chosen[order].astype(np.int64), projected[order]
    starts = np.arange(0, n, LEAF)
    rounding = 4 * d**1.5 * np.finfo(np.float64).eps
    return Layout(
        rows=rows,
        times=times[order].astype(np.int64),
        tie_breaks=signatures(points)[0][rows],
        packed=_pack(points, rows, center, scale),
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


def _pack(points: FloatArray, rows: IntArray, center: FloatArray, scale: float) -> FloatArray:
    """Norms are shrunk by the worst float32 error, so that a product never exceeds the true squared distance.

    Rounding the points and summing d + 2 products in any order errs by at most
    (d + 5) u (|q| + |x|)^2 <= 2 (d + 5) u (|q|^2 + |x|^2), where u = eps / 2.
    """
    n, d = len(rows), points.shape[1]
    float32 = np.finfo(np.float32)
    shrink, underflow = 1 - (d + 8) * float(float32.eps), d * float(float32.tiny)
    packed = np.zeros((-(-n // LEAF) * LEAF, d + 2), np.float32)
    for slab in slabs(n, 8 * d):
        centred = points[rows[slab]] - center
        centred *= scale
        packed[slab, :d] = centred
        packed[slab, d] = np.einsum("ij,ij->i", centred, centred) * shrink - underflow
    packed[n:, d] = np.inf
    packed[:, d + 1] = 1
    return read_only(packed)
