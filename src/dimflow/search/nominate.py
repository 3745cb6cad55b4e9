"""Float32 kernels that nominate a few more than k candidates for each query.

They keep one invariant: any allowed point that is not among a query's candidates lies at a squared
distance of at least that query's `floor`. Numba's cache watches one file, so these kernels stay together.
Indices in the inner loops are cast to unsigned, or Numba would test each for counting from the end.
"""

from typing import Any, NamedTuple

import numpy as np

from dimflow.core.arrays import FloatArray, IntArray
from dimflow.kernels.compiled import kernel
from dimflow.kernels.lanes import LANES, fill, first_bits, load, minimum, store, trailing_zeros, where
from dimflow.kernels.panels import ROWS, aligned_empty, multiply, pack
from dimflow.search.layout import LEAF, Layout

# Panels to a leaf.
ACROSS = LEAF // LANES


class Candidates(NamedTuple):
    """One row a query. Rows fill by appending, and are cut back to `wanted` when they are full."""

    queries: IntArray
    scores: FloatArray
    positions: IntArray
    counts: IntArray
    floor: FloatArray
    wanted: int
    window: int


class Packed(NamedTuple):
    """Points in whole leaves of panels, and their sketches likewise. Either may have no panels."""

    points: FloatArray
    sketches: FloatArray


def no_candidates(queries: IntArray, k: int, window: int) -> Candidates:
    wanted = k + 4 + k // 32
    shape = (len(queries), max(2 * wanted, 2 * LANES))
    return Candidates(
        queries=queries,
        scores=np.empty(shape, np.float32),
        positions=np.empty(shape, np.int32),
        counts=np.zeros(len(queries), np.int64),
        floor=np.full(len(queries), np.inf, np.float32),
        wanted=wanted,
        window=window,
    )


@kernel()
def pack_for_scoring(
    points: FloatArray, rows: IntArray, center: FloatArray, scale: float, panels: FloatArray
) -> None:
    """Pack, with squared norms in each panel's last line. Lanes past the last row get infinite ones.

    The norms are shrunk by the worst error, so that no score |q|^2 + |x|^2 - 2 q.x exceeds the true square.
    With u = 2^-24, the product and the norms each err by at most d u (|q|^2 + |x|^2), and rounding the points and the
    last few steps by 8 u times the same. The last term allows for underflow.
    """
    pack(points, rows, center, scale, panels)
    d = points.shape[1]
    error = (2 * d + 16) * 2.0**-24
    for number in range(len(panels)):
        first, norms = number * (d + 1) * LANES, fill(np.float32(0))
        for line in range(d):
            values = load(panels, first + line * LANES)
            norms = norms + values * values
        shrunk = norms * max(1 - error * (1 + error), 1e-9) - d * 2.0**-124
        real = first_bits(max(len(rows) - number * LANES, 0))
        store(panels, first + d * LANES, where(real, shrunk, np.inf))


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
    kept = np.uint64(0)
    for slot in range(count):
        score = scores[slot]
        scores[kept], positions[kept] = score, positions[slot]
        kept += np.uint64(score < floor)
    found.counts[query], found.floor[query] = kept, floor


@kernel(inline="always")
def _offer(found: Candidates, query: int, position: int, score: float) -> None:
    row = np.uint64(query)
    count = np.uint64(found.counts[row])
    found.scores[row, count], found.positions[row, count] = score, position
    found.counts[row] += 1
    if found.counts[row] == found.scores.shape[1]:
        _cut_back(found, query, found.wanted // 8)


@kernel(inline="always")
def _norm(panels: FloatArray, start: int) -> Any:
    return panels.flat[np.uint64(start + (panels.shape[1] - 1) * LANES)]


@kernel(inline="always")
def _without_own_norm(tile: FloatArray, row: int, others: FloatArray, panel: int, side: int) -> Any:
    """One panel's scores for one query, less that query's norm."""
    norms = load(others, ((panel + side + 1) * others.shape[1] - 1) * LANES)
    return norms - load(tile, (row * ACROSS + side) * LANES) * 2


@kernel(_nrt=False)
def _visit(
    times: IntArray,
    found: Candidates,
    active: IntArray,
    own: FloatArray,
    others: FloatArray,
    panel: int,
    start: int,
    mirror: bool,
    starts: IntArray,
    tile: FloatArray,
) -> None:
    """Offer one leaf to the active queries and, if `mirror`, those to the leaf's points as well.

    `own` holds the packed queries. The leaf begins at that panel of `others`, and at position `start`.
    """
    for first in range(0, len(active), ROWS):
        multiply(own, active, first, others, panel, ACROSS, starts, tile)
        for row in range(min(ROWS, len(active) - first)):
            query, near, mirrored = active[np.uint64(first + row)], 0, 0
            norm, floor = _norm(own, starts[row]), found.floor[np.uint64(query)]
            for side in range(ACROSS):
                scores = _without_own_norm(tile, row, others, panel, side) + norm
                store(tile, (row * ACROSS + side) * LANES, scores)
                near |= (scores < floor) << (side * LANES)
                if mirror:
                    mirrored |= (scores < load(found.floor, start + side * LANES)) << (side * LANES)
            position = found.queries[np.uint64(query)]
            time = times[np.uint64(position)]
            while near:
                column = trailing_zeros(near)
                near &= near - 1
                if abs(times[np.uint64(start + column)] - time) > found.window:
                    _offer(found, query, start + column, tile.flat[np.uint64(row * LEAF + column)])
            while mirrored:
                column = trailing_zeros(mirrored)
                mirrored &= mirrored - 1
                if abs(times[np.uint64(start + column)] - time) > found.window:
                    _offer(found, start + column, position, tile.flat[np.uint64(row * LEAF + column)])


@kernel()
def visit_pairs(
    times: IntArray, found: Candidates, packed: FloatArray, first: IntArray, second: IntArray
) -> None:
    """Score two runs of positions against each other, or one against itself, using each product for both points."""
    starts, tile = np.empty(ROWS, np.int64), aligned_empty(ROWS, ACROSS)
    within = first[0] == second[0]
    for at in range(0, len(second), LEAF):
        earlier, same_leaf = (first[:at], first[at : at + LEAF]) if within else (first, first[:0])
        for active, mirror in (same_leaf, False), (earlier, True):
            _visit(
                times, found, active, packed, packed, second[at] // LANES, second[at], mirror, starts, tile
            )


@kernel(fastmath=True, _nrt=False)
def _gaps_to_box(columns: FloatArray, low: FloatArray, high: FloatArray, gaps: FloatArray) -> None:
    """A lower bound on the squared distance from each column to anything in the box."""
    gaps[:] = 0
    for axis in range(len(low)):
        along, lowest, highest = columns[axis], low[axis], high[axis]
        for point in range(len(along)):
            gap = along[point] - min(max(along[point], lowest), highest)
            gaps[point] += gap * gap * (1 - 1e-9)


@kernel(_nrt=False)
def _sift(
    floor: FloatArray,
    active: IntArray,
    own: FloatArray,
    others: FloatArray,
    panel: int,
    starts: IntArray,
    tile: FloatArray,
) -> int:
    """Move to the front those queries whose sketch is near enough to one in the leaf, and count them."""
    kept = 0
    for first in range(0, len(active), ROWS):
        multiply(own, active, first, others, panel, ACROSS, starts, tile)
        for row in range(min(ROWS, len(active) - first)):
            lowest = _without_own_norm(tile, row, others, panel, 0)
            for side in range(1, ACROSS):
                lowest = minimum(lowest, _without_own_norm(tile, row, others, panel, side))
            active[np.uint64(kept)] = query = active[np.uint64(first + row)]
            kept += (lowest + _norm(own, starts[row]) < floor[np.uint64(query)]) != 0
    return kept


@kernel()
def visit_leaves(
    points: FloatArray,
    layout: Layout,
    packed: Packed,
    own: Packed,
    found: Candidates,
    columns: FloatArray,
    leaves: IntArray,
    leaf_gaps: FloatArray,
) -> None:
    """Visit leaves in the order given, each with only those queries that could have a neighbour in it.

    A query must pass the leaf's box, and then its sketches, before it is scored.
    """
    stored, floor = len(packed.points) > 0, found.floor
    others = packed.points if stored else aligned_empty(ACROSS, own.points.shape[1])
    starts, tile = np.empty(ROWS, np.int64), aligned_empty(ROWS, ACROSS)
    active, gaps, highest_floor = np.empty(len(floor), np.int64), np.empty(len(floor)), np.inf
    for number, leaf in enumerate(leaves):
        # Floors only fall, so an old maximum still bounds them.
        if number % 16 == 0:
            highest_floor = floor.max()
        if leaf_gaps[leaf] >= highest_floor:
            continue
        _gaps_to_box(columns, layout.box_low[leaf], layout.box_high[leaf], gaps)
        count, start = 0, leaf * LEAF
        for query in range(len(gaps)):
            active[np.uint64(count)] = query
            count += gaps[query] < floor[query]
        if len(packed.sketches):
            count = _sift(floor, active[:count], own.sketches, packed.sketches, leaf * ACROSS, starts, tile)
        if count and not stored:
            pack_for_scoring(points, layout.rows[start : start + LEAF], layout.center, layout.scale, others)
        # A literal False would compile `_visit` a second time.
        panel, mirror = leaf * ACROSS * stored, count < 0
        _visit(layout.times, found, active[:count], own.points, others, panel, start, mirror, starts, tile)


@kernel()
def shortlist(found: Candidates, first: int, last: int) -> None:
    for query in range(first, last):
        _cut_back(found, query, np.int64(3))
