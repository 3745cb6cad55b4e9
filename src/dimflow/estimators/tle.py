"""The tight local estimator (Amsaleg et al. 2019), which also uses the distances among neighbours.

For neighbours i != j at distances u_i, u_j <= r, let v be their distance and z^2 = 2 u_i^2 + 2 u_j^2 - v^2.
With a = u_i^2 + w^2 - u_j^2 and f_ij(w) = 2 w^2 / (a + sqrt(a^2 + 4 w^2 (r^2 - u_i^2))), the estimate is

    -2 k^2 / (sum of log(f_ij(v) f_ij(z)) over ordered pairs + 2 sum of log(u_i / r)).

Both orders of a pair have the same square root, and their product simplifies, which halves the work:

    f_ij(w) f_ji(w) = w^2 / (r^2 - u_i^2 + a / 2 + sqrt(a^2 / 4 + w^2 (r^2 - u_i^2))).

With i the further of the two, no term there is negative, so nothing cancels.
"""

from typing import Any

import numpy as np

from dimflow.core.arrays import FloatArray, IntArray, read_only, runs, unit_scale
from dimflow.core.neighborhoods import Neighborhoods
from dimflow.core.parallel import map_threaded
from dimflow.kernels.accelerator import engine_device
from dimflow.kernels.compiled import kernel
from dimflow.kernels.lanes import (
    LANES,
    count_bits,
    exponent,
    fill,
    first_bits,
    load,
    mantissa,
    minimum,
    product,
    sqrt,
    store,
    total,
    where,
)
from dimflow.kernels.panels import ROWS, aligned_empty, multiply, pack, prefetch_row

# A length below this share of r is degenerate: its terms leave both the sum and the count.
DEGENERATE = 1e-4
# Below this share of u_i^2 + u_j^2, a square from float32 products has lost too many digits.
CANCELLED = 0.01
# A k whose r^2 is below this share of the largest k's needs a scale of its own.
UNDERFLOWS = 1e-9
CHECKED_ON_CPU = 128

pool = np.mean


def local(near: Neighborhoods, ks: list[int], threads: int | None) -> FloatArray:
    top = max(ks)
    work = len(near.queries) * top**2 * (near.points.shape[1] + 100)
    if not near.precomputed and (device := engine_device(near.device, work, near.points.nbytes)) is not None:
        from dimflow.estimators.tle_on_device import local_on_device
        from dimflow.kernels.devices import checked

        def agrees(found: FloatArray) -> bool:
            at = np.linspace(0, len(near.queries) - 1, CHECKED_ON_CPU).astype(int)
            few = near._replace(
                queries=near.queries[at], distances=near.distances[at], indices=near.indices[at]
            )
            right = _on_cpu(few, ks, threads)
            # Where neighbours are equidistant, both are mere rounding.
            return bool(np.isclose(found[:, at], right, rtol=1e-3)[np.abs(right) < 1e4].all())

        found = checked(
            "TLE", device, lambda size: local_on_device(near, ks, DEGENERATE, device, size), agrees
        )
        if found is not None:
            return found
    return _on_cpu(near, ks, threads)


def _on_cpu(near: Neighborhoods, ks: list[int], threads: int | None) -> FloatArray:
    points = read_only(near.points)

    def estimate_rows(rows: Any, ks: list[int]) -> FloatArray:
        queries, top = np.array(near.queries[rows], np.int64), max(ks)
        indices = np.array(near.indices[rows, :top], np.int32, order="C")
        squares = np.array(near.distances[rows, :top], np.float64, order="C")
        scales, estimates = unit_scale(squares[:, -1], points.dtype), np.empty((len(queries), len(ks)))
        np.square(np.multiply(squares, scales[:, None], out=squares), out=squares)
        _estimate(
            points, near.precomputed, queries, indices, squares, scales, np.array(ks, np.int64), estimates
        )
        for column, k in enumerate(ks):
            if k < top and len(tight := np.flatnonzero(squares[:, k - 1] < UNDERFLOWS)):
                estimates[tight, column] = estimate_rows(rows.start + tight, [k])[:, 0]
        return estimates

    blocks = runs(len(near.queries), min(512, max(64, len(near.queries) // 64)))
    return np.concatenate(map_threaded(lambda block: estimate_rows(block, ks), blocks, threads)).T


@kernel(error_model="numpy")
def _estimate(
    points: FloatArray,
    precomputed: bool,
    queries: IntArray,
    indices: IntArray,
    squares: FloatArray,
    scales: FloatArray,
    ks: IntArray,
    out: FloatArray,
) -> None:
    """`squares` are the squared neighbour distances, in each query's scale."""
    top = indices.shape[1]
    across = -(-top // LANES)
    offsets = aligned_empty(across, 1 + points.shape[1] * (not precomputed))
    products = aligned_empty(ROWS, across)
    u2, ranks, starts = aligned_empty(1, across).ravel(), np.arange(top), np.empty(ROWS, np.int64)
    # The rows are v^2, z^2, u_i^2 and (u_i^2 - u_j^2) / 2.
    # Pairs lie in order of i > j, so that those of each k come first.
    pairs = aligned_empty(4, top * (top - 1) // (2 * LANES) + 2).reshape(4, -1)
    for slot in range(len(queries)):
        query, neighbors, scale = queries[slot], indices[slot], scales[slot]
        for i in range(top):
            u2[i] = squares[slot, i]
        if not precomputed:
            pack(points, neighbors, points[query], scale, offsets)
        for first in range(1, top, ROWS):
            last = min(first + ROWS, top)
            if not precomputed:
                multiply(offsets, ranks, first, offsets, 0, (last + LANES - 2) // LANES, starts, products)
            for i in range(first, last):
                prefetch_row(points, indices[min(slot + 1, len(queries) - 1), i])
                if _list_pairs(i, u2, products, i - first, pairs) or precomputed:
                    _measure_pairs(points, precomputed, query, neighbors, scale, i, pairs)
        for column in range(len(ks)):
            out[slot, column] = _at(ks[column], squares[slot], pairs)


@kernel(inline="always")
def _list_pairs(i: int, u2: FloatArray, products: FloatArray, row: int, pairs: FloatArray) -> int:
    """Write the pairs of i, and a little beyond that later ones overwrite. Nonzero if any lost its digits."""
    at, length, cancelled = i * (i - 1) // 2, pairs.shape[1], 0
    for j in range(0, i, LANES):
        inner, twice = load(u2, j), load(products, row * products.shape[1] * LANES + j) * 2
        both = inner + u2[i]
        store(pairs, at + j, both - twice)
        store(pairs, at + j + length, both + twice)
        store(pairs, at + j + 2 * length, fill(u2[i]))
        store(pairs, at + j + 3 * length, (u2[i] - inner) * 0.5)
        cancelled |= (minimum(both - twice, both + twice) < both * CANCELLED) & first_bits(i - j)
    return cancelled


@kernel(fastmath={"reassoc", "contract"})
def _measure_pairs(
    points: FloatArray,
    precomputed: bool,
    query: int,
    neighbors: IntArray,
    scale: float,
    i: int,
    pairs: FloatArray,
) -> None:
    """Take v^2 and z^2 from the points themselves, in float64, where the products could not supply them."""
    outer = neighbors[i]
    for j in range(i):
        at, inner, v2, z2 = i * (i - 1) // 2 + j, neighbors[j], 0.0, 0.0
        if precomputed:
            v2 = (points[outer, inner] * scale) ** 2
            z2 = max(
                2 * (points[query, outer] * scale) ** 2 + 2 * (points[query, inner] * scale) ** 2 - v2, 0.0
            )
        elif min(pairs[0, at], pairs[1, at]) < CANCELLED * 2 * (pairs[2, at] - pairs[3, at]):
            for column in range(points.shape[1]):
                origin = np.float64(points[query, column])
                x, y = (points[outer, column] - origin) * scale, (points[inner, column] - origin) * scale
                v2 += (x - y) ** 2
                z2 += (x + y) ** 2
        else:
            continue
        pairs[0, at], pairs[1, at] = v2, z2


@kernel(inline="always")
def _denominator(w2: Any, half_gap: Any, room: Any) -> Any:
    """w^2 / (f_ij(w) f_ji(w)), where gap = u_i^2 - u_j^2 and room = r^2 - u_i^2."""
    half_a = w2 * 0.5 + half_gap
    return room + half_a + sqrt(half_a * half_a + w2 * room)


@kernel(error_model="numpy", _nrt=False)
def _at(k: int, squares: FloatArray, pairs: FloatArray) -> float:
    """A sum of logarithms is taken as one of a product, whose exponent is moved aside at each step."""
    r2, length, count = squares[k - 1], pairs.shape[1], 0
    unit, listed = 1 / r2, k * (k - 1) // 2
    above = below = fill(np.float32(1))
    exponents = fill(np.int32(0))
    for at in range(0, listed, LANES):
        v2, z2 = load(pairs, at), load(pairs, at + length)
        room, gap = r2 - load(pairs, at + 2 * length), load(pairs, at + 3 * length)
        counted = (DEGENERATE**2 * r2 < minimum(v2, z2)) & first_bits(listed - at)
        above = above * where(counted, v2 * z2, 1)
        below = below * where(counted, _denominator(v2, gap, room) * _denominator(z2, gap, room), 1)
        exponents = exponents + (exponent(above) - exponent(below))
        above, below = mantissa(above), mantissa(below)
        count += 2 * count_bits(counted)
    logs, ratio = total(exponents) * np.log(2.0), product(above) / np.float64(product(below))
    for square in squares[:k]:
        if square > DEGENERATE**2 * r2:
            ratio, count = ratio * (square * unit), count + 1
            if ratio < 1e-290:
                logs, ratio = logs + np.log(ratio), 1.0
    return -2 * count / (logs + np.log(ratio))
