"""Float32 kernels that nominate a few more than k candidates for each query.

They keep one invariant: any allowed point that is not among a query's candidates lies at a squared
distance of at least that query's `floor`. Numba's cache watches one file, so these kernels stay together.
"""

from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import types
from numba.cpython.unsafe.numbers import trailing_zeros
from numba.extending import intrinsic

from dimflow.arrays import FloatArray, IntArray
from dimflow.compiled import kernel
from dimflow.search.layout import LEAF, Layout

LANES = 64


class Candidates(NamedTuple):
    """One row a query. Rows fill by appending, and are cut back to `wanted` when they are nearly full."""

    queries: IntArray
    scores: FloatArray
    positions: IntArray
    counts: IntArray
    floor: FloatArray
    wanted: int
    window: int


def no_candidates(queries: IntArray, k: int, window: int) -> Candidates:
    wanted = k + 4 + k // 32
    shape = (len(queries), max(2 * wanted, wanted + LANES))
    return Candidates(
        queries=queries,
        scores=np.empty(shape, np.float32),
        positions=np.empty(shape, np.int32),
        counts=np.zeros(len(queries), np.int64),
        floor=np.full(len(queries), np.inf, np.float32),
        wanted=wanted,
        window=window,
    )


@intrinsic
def _below(_typing: Any, values: Any, start: Any, limits: Any, limits_start: Any) -> Any:
    """A 64-bit mask of values[start + i] < limits[limits_start + i]; `limits` may be one number.

    LLVM has this as one vector comparison on every processor, but does not find it from a loop.
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector = ir.VectorType(ir.FloatType(), LANES)

        def load(slot: int) -> Any:
            kind, value = signature.args[slot], arguments[slot]
            if isinstance(kind, types.Array):
                address = builder.gep(
                    context.make_array(kind)(context, builder, value).data, [arguments[slot + 1]]
                )
                return builder.load(builder.bitcast(address, vector.as_pointer()), align=4)
            first = builder.insert_element(vector(ir.Undefined), value, ir.IntType(32)(0))
            return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), LANES)(None))

        return builder.bitcast(builder.fcmp_ordered("<", load(0), load(2)), ir.IntType(LANES))

    return types.uint64(values, types.intp, limits, types.intp), generate


@kernel(fastmath={"reassoc", "nsz"}, _nrt=False)
def _cut_back(found: Candidates, query: int, slack: int) -> None:
    """Bisect for a floor with between `wanted` and `wanted + slack` scores below it, and drop the rest."""
    count = found.counts[query]
    if count <= found.wanted + slack:
        return
    scores, positions = found.scores[query], found.positions[query]
    low, high = np.float32(0), found.floor[query]
    if high == np.inf:
        high = low
        for slot in range(count):
            high = max(high, scores[slot])
    # Where ties leave no such floor, it ends with too few scores below it and the row is searched again.
    floor = np.float32(-np.inf)
    for _ in range(40):
        middle = (low + high) * np.float32(0.5)
        below = np.int32(0)
        for slot in range(count):
            below = np.int32(below + (scores[slot] < middle))
        if below > found.wanted + slack:
            high = middle
            continue
        floor = low = middle
        if below >= found.wanted:
            break
    kept = 0
    for slot in range(count):
        score = scores[slot]
        scores[kept], positions[kept] = score, positions[slot]
        kept += score < floor
    found.counts[query], found.floor[query] = kept, floor


@kernel(inline="always")
def _offer(found: Candidates, query: int, position: int, score: float) -> None:
    count = found.counts[query]
    found.scores[query, count], found.positions[query, count] = score, position
    found.counts[query] = count + 1
    if count + 1 == found.scores.shape[1]:
        _cut_back(found, query, found.wanted // 8)


@kernel(_nrt=False)
def _select(
    found: Candidates, times: IntArray, active: IntArray, tile: FloatArray, start: int, mirror: bool
) -> None:
    """Offer each score to its row's query and, if `mirror`, to its column's as well."""
    width = tile.shape[1]
    one = np.uint64(1)
    for row in range(len(active)):
        query = active[row]
        position = found.queries[query]
        time = times[position]
        for group in range(0, width, LANES):
            mask = _below(tile, row * width + group, found.floor[query], 0)
            while mask:
                column = group + np.int64(trailing_zeros(mask))
                mask &= mask - one
                if abs(times[start + column] - time) > found.window:
                    _offer(found, query, start + column, tile[row, column])
            if mirror:
                mask = _below(tile, row * width + group, found.floor, start + group)
                while mask:
                    column = group + np.int64(trailing_zeros(mask))
                    mask &= mask - one
                    if abs(times[start + column] - time) > found.window:
                        _offer(found, start + column, position, tile[row, column])


@kernel(fastmath={"reassoc", "contract"})
def pack(points: FloatArray, layout: Layout, positions: IntArray, packed: FloatArray) -> None:
    """Fill float32 rows (x, |x|^2, 1), whose product with (-2q, 1, |q|^2) is a squared distance.

    Norms are shrunk by the worst error, so that no product exceeds the true square: rounding the points and summing
    d + 2 products in any order errs by at most (d + 5) u (|q| + |x|)^2 <= 2 (d + 5) u (|q|^2 + |x|^2), u = 2^-24.
    Positions past the last point pad its leaf, and lie infinitely far.
    """
    d, center, scale = points.shape[1], layout.center, layout.scale
    for slot in range(len(positions)):
        real = positions[slot] < len(layout.rows)
        source, target, norm = points[layout.rows[positions[slot] if real else 0]], packed[slot], 0.0
        for column in range(d):
            value = (source[column] - center[column]) * scale
            target[column] = value
            norm += value * value
        target[d], target[d + 1] = norm * (1 - (d + 8) * 2.0**-23) - d * 2.0**-126 if real else np.inf, 1


@kernel()
def visit(
    times: IntArray,
    found: Candidates,
    active: IntArray,
    own: FloatArray,
    first: int,
    others: FloatArray,
    start: int,
    mirror: bool,
) -> None:
    """Score the active queries against the `others` from position `start` on, in one matrix product.

    `own` holds the packed queries, from number `first` on.
    """
    d = own.shape[1] - 2
    left = np.empty((len(active), d + 2), np.float32)
    for row in range(len(active)):
        source, target = own[active[row] - first], left[row]
        for column in range(d):
            target[column] = np.float32(-2) * source[column]
        target[d], target[d + 1] = 1, source[d]
    _select(found, times, active, np.dot(left, others.T), start, mirror)


@kernel(fastmath=True)
def gaps_to_box(columns: FloatArray, low: FloatArray, high: FloatArray) -> FloatArray:
    """A lower bound on the squared distance from each column to anything in the box."""
    gaps = np.zeros(columns.shape[1])
    for axis in range(len(low)):
        along, lowest, highest = columns[axis], low[axis], high[axis]
        for point in range(len(along)):
            gap = along[point] - min(max(along[point], lowest), highest)
            gaps[point] += gap * gap * (1 - 1e-9)
    return gaps


@kernel()
def visit_leaves(
    points: FloatArray,
    layout: Layout,
    packed: FloatArray,
    found: Candidates,
    columns: FloatArray,
    leaves: IntArray,
    leaf_gaps: FloatArray,
) -> None:
    """Visit leaves in the order given, each with only those queries that could have a neighbour in it."""
    own, others = (
        np.empty((len(found.queries), packed.shape[1]), np.float32),
        np.empty((LEAF, packed.shape[1]), np.float32),
    )
    pack(points, layout, found.queries, own)
    active = np.empty(len(found.queries), np.int64)
    highest_floor = np.inf
    for leaf in leaves:
        if leaf_gaps[leaf] >= highest_floor:
            continue
        gaps = gaps_to_box(columns, layout.box_low[leaf], layout.box_high[leaf])
        count, highest_floor = 0, -np.inf
        for query in range(len(gaps)):
            active[count] = query
            count += gaps[query] < found.floor[query]
            highest_floor = max(highest_floor, found.floor[query])
        if count:
            start = leaf * LEAF
            if len(packed):
                others = packed[start : start + LEAF]
            else:
                pack(points, layout, np.arange(start, start + LEAF), others)
            # Literal arguments would compile `visit` a second time.
            visit(layout.times, found, active[:count], own, np.int64(0), others, start, count < 0)


@kernel()
def shortlist(found: Candidates, first: int, last: int) -> None:
    for query in range(first, last):
        _cut_back(found, query, np.int64(3))
