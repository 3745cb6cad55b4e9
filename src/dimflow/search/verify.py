"""Float64 kernels that rank candidates by distances taken from coordinate differences.

The inner ones count no references, which threads would otherwise fight over, and so cannot allocate.
"""

import numpy as np

from dimflow.arrays import FloatArray, IntArray
from dimflow.compiled import kernel
from dimflow.lanes import LANES, count_bits, fill, load, load_first, prefetch, total, widen
from dimflow.search.layout import Layout

# Squared distances this close, relatively, are tied: rescaling integer data moves them by less.
TIE = 1e-10
ROWS_AHEAD = 6


@kernel(_nrt=False)
def measure(
    points: FloatArray,
    layout: Layout,
    query: int,
    positions: IntArray,
    origin: FloatArray,
    squares: FloatArray,
) -> None:
    """Fill `squares`, in the layout's scale so that no units overflow. `origin` is room for one point."""
    d, scale, rows = points.shape[1], layout.scale, layout.rows
    whole = (d - 1) // LANES * LANES
    for column in range(d):
        origin[column] = points[rows[query], column] * scale
    last = load_first(origin, whole, d - whole)
    for slot in range(len(positions)):
        start, ahead = (
            rows[positions[slot]] * d,
            rows[positions[min(slot + ROWS_AHEAD, len(positions) - 1)]] * d,
        )
        prefetch(points, ahead + whole)
        prefetch(points, ahead + d - 1)
        gap = widen(load_first(points, start + whole, d - whole)) * scale - last
        # Two sums take turns, so that neither addition waits for the one before.
        sums, resting = gap * gap, fill(0.0)
        for column in range(0, whole, LANES):
            prefetch(points, ahead + column)
            gap = widen(load(points, start + column)) * scale - load(origin, column)
            sums, resting = resting + gap * gap, sums
        squares[slot] = total(sums + resting)


@kernel(_nrt=False)
def _sort(
    squares: FloatArray, positions: IntArray, tie_breaks: FloatArray, ascending: FloatArray, ordered: IntArray
) -> None:
    """`squares` has room to fill its last lanes."""
    count = len(positions)
    squares[count : count + LANES], ordered[:count] = np.inf, -1
    # Counting the smaller values vectorises, and beats a branching sort at these sizes.
    for slot in range(count):
        square, place = squares[slot], 0
        for others in range(0, count, LANES):
            place += count_bits(load(squares, others) < square)
        while ordered[place] >= 0:
            place += 1
        ascending[place], ordered[place] = square, positions[slot]
    for slot in range(1, count):
        place = slot
        while (
            place > 0
            and ascending[place] <= ascending[place - 1] * (1 + TIE)
            and tie_breaks[ordered[place]] < tie_breaks[ordered[place - 1]]
        ):
            ordered[place], ordered[place - 1] = ordered[place - 1], ordered[place]
            place -= 1


@kernel(error_model="numpy")
def rank(
    points: FloatArray,
    layout: Layout,
    queries: IntArray,
    positions: IntArray,
    counts: IntArray,
    targets: IntArray,
    distances: FloatArray,
    indices: IntArray,
) -> FloatArray:
    """Write each query's k nearest candidates to its target row. Return the k-th squares, infinite for too few."""
    k, most = distances.shape[1], positions.shape[1]
    reach, origin = np.full(len(queries), np.inf), np.empty(points.shape[1])
    squares, ascending, ordered = np.empty(most + LANES), np.empty(most), np.empty(most, np.int64)
    for slot in range(len(queries)):
        if counts[slot] >= k:
            target, nominated = targets[slot], positions[slot, : counts[slot]]
            measure(points, layout, queries[slot], nominated, origin, squares)
            _sort(squares, nominated, layout.tie_breaks, ascending, ordered)
            for place in range(k):
                distances[target, place] = np.sqrt(ascending[place]) * (1 / layout.scale)
            for place in range(k):
                indices[target, place] = layout.rows[ordered[place]]
            reach[slot] = ascending[k - 1]
    return reach
