"""Membership of a convex hull, with a proof either way."""

from typing import Any, NamedTuple

import numpy as np

from dimflow.core.arrays import FloatArray, IntArray, as_points, runs
from dimflow.core.errors import InputError
from dimflow.core.parallel import map_threaded
from dimflow.theory.least_squares import INSIDE, UNDECIDED, decide

# A point this close to the hull, as a share of its width in that direction, is on its boundary, and so inside.
BOUNDARY = 1e-10
MOST_RANK = 2000
MOST_WORK = 1e14


class Certificates(NamedTuple):
    """One row for each query. Rows of the proof that does not apply are zero."""

    inside: np.ndarray
    # Inside: weights @ points[vertices] is the query.
    vertices: IntArray
    weights: FloatArray
    # Outside: normal @ query exceeds offset, and no point's product does.
    normals: FloatArray
    offsets: FloatArray


def in_hull(points: Any, queries: Any, *, threads: int | None = None) -> np.ndarray:
    """For each query, whether it is a convex combination of the points. The boundary counts as inside."""
    return hull_certificates(points, queries, threads=threads).inside


def hull_certificates(points: Any, queries: Any, *, threads: int | None = None) -> Certificates:
    """Convex weights for each query that is inside, and a separating hyperplane for each that is not."""
    points, queries = as_points(points), as_points(np.atleast_2d(queries))
    (n, d), size = points.shape, min(points.shape)
    if queries.shape[1] != d:
        raise InputError(
            f"the points have {d} coordinates and the queries {queries.shape[1]}. Give both the same."
        )
    if size > MOST_RANK or len(queries) * n * size**2 > MOST_WORK:
        raise InputError(
            f"{len(queries):,} queries against {n:,} points in {d:,} dimensions is over the limit:"
            f" {MOST_RANK} dimensions, and {MOST_WORK:.0e} for queries x points x dimensions^2. Use fewer, or"
            " the leading principal components."
        )
    # Membership survives any affine map, so the points are made round. That removes their units and their flatness.
    low, high = points.min(axis=0).astype(float), points.max(axis=0).astype(float)
    centre, magnitude = points.mean(axis=0, dtype=np.float64), np.maximum(np.abs(low), np.abs(high))
    varies = high - low > 16 * np.finfo(float).eps * magnitude
    units = np.where(
        varies, high - low, np.where(magnitude > 0, magnitude, np.ptp(points, axis=0).max() or 1.0)
    )
    rounding = (
        2 * max(np.finfo(points.dtype).eps, np.finfo(queries.dtype).eps) * np.linalg.norm(magnitude / units)
        + 1e-15 * d
    )
    scaled, asked = (points - centre) / units, (queries - centre) / units
    _, spreads, axes = np.linalg.svd(np.linalg.qr(scaled, "r") / np.sqrt(n), full_matrices=False)
    axes, spreads = axes[spreads > 4 * rounding], spreads[spreads > 4 * rounding]
    whiten = axes.T / (spreads * np.sqrt(max(len(spreads), 1)))
    columns = np.vstack([whiten.T @ scaled.T, np.ones(n)])
    targets = np.column_stack([asked @ whiten, np.ones(len(asked))])

    off_plane = asked - asked @ axes.T @ axes
    off_plane -= off_plane @ axes.T @ axes
    thickness = np.linalg.norm(scaled - scaled @ axes.T @ axes, axis=1).max() if len(axes) < d else 0
    within = np.flatnonzero(
        np.linalg.norm(off_plane, axis=1)
        <= 2 * thickness + 4 * rounding + BOUNDARY * (1 + np.abs(asked).max(axis=1))
    )
    tolerance = BOUNDARY + rounding * np.abs(whiten).max(initial=0)
    verdicts, vertices = np.zeros(len(within), np.int64), np.zeros((len(within), len(columns)), np.int64)
    weights, residuals, targets = np.zeros(vertices.shape), np.zeros(vertices.shape), targets[within]

    def decide_block(block: slice) -> None:
        decide(
            columns,
            targets[block],
            tolerance,
            verdicts[block],
            vertices[block],
            weights[block],
            residuals[block],
        )

    map_threaded(decide_block, runs(len(within), 32), threads)
    if (verdicts == UNDECIDED).any():
        raise InputError(
            f"query {within[verdicts.argmin()]} cannot be decided in double precision. Remove near-constant"
            " coordinates."
        )

    shape, count = (len(queries), len(columns)), len(queries)
    found = Certificates(
        np.zeros(count, bool), np.zeros(shape, np.int64), np.zeros(shape), off_plane, np.zeros(count)
    )
    held = verdicts == INSIDE
    found.inside[within] = held
    found.normals[within] = np.where(held[:, None], 0, residuals[:, :-1] @ whiten.T)
    found.vertices[within[held]], found.weights[within[held]] = (
        vertices[held],
        weights[held] / weights[held].sum(axis=1, keepdims=True),
    )
    found.normals[:] /= units
    for block in runs(len(outside := np.flatnonzero(~found.inside)), 256):
        found.offsets[outside[block]] = (found.normals[outside[block]] @ points.T).max(axis=1)
    return found


def share_inside(inside: np.ndarray) -> dict[str, Any]:
    """With the exact (Clopper-Pearson) 95% interval."""
    from scipy.stats import binomtest

    low, high = binomtest(int(inside.sum()), len(inside)).proportion_ci()
    return {"trials": len(inside), "inside": inside.mean(), "ci_low": low, "ci_high": high}
