"""Float64 kernels that rank candidates by distances taken from coordinate differences.

The inner ones count no references, which threads would otherwise fight over, and so cannot allocate.
"""

import numpy as np

from dimflow.core.arrays import FloatArray, IntArray
from dimflow.kernels.compiled import kernel
from dimflow.kernels.lanes import LANES, count_bits, load, load_first, store, total, widen
from dimflow.kernels.panels import aligned_empty, prefetch_row
from dimflow.search.layout import Layout

# Squared distances this close, relatively, are tied: rescaling integer data moves them by less.
TIE = 1e-10
ROWS_AHEAD = 6


@kernel()
def room_for_one(points: FloatArray) -> FloatArray:
    """For a point in float64, in whole lanes."""
    return aligned_empty(2, points.shape[1] // LANES + 1).ravel().view(np.float64)


@kernel(_nrt=False)
def measure(
    points: FloatArray,
    layout: Layout,
    query: int,
    positions: IntArray,
    origin: FloatArray,
    squares: FloatArray,
) -> None:
    """Fill `squares`, in the layout's scale so that no units overflow. `origin` is scratch space."""
    d, scale, rows = points.shape[1], layout.scale, layout.rows
    whole, last = (d - 1) // LANES * LANES, len(positions) - 1
    for column in range(0, d, LANES):
        store(origin, column, widen(load_first(points, rows[query] * d + column, d - column)) * scale)
    end = load(origin, whole)
    # Two rows at once share each load of the origin, and neither sum waits for the other.
    for one in range(0, len(positions), 2):
        other = min(one + 1, last)
        for ahead in range(one + ROWS_AHEAD, min(one + ROWS_AHEAD + 2, len(positions))):
            prefetch_row(points, rows[positions[ahead]])
        a, b = rows[positions[one]] * d, rows[positions[other]] * d
        gap_a = widen(load_first(points, a + whole, d - whole)) * scale - end
        gap_b = widen(load_first(points, b + whole, d - whole)) * scale - end
        sum_a, sum_b = gap_a * gap_a, gap_b * gap_b
        for column in range(0, whole, LANES):
            gap_a = widen(load(points, a + column)) * scale - load(origin, column)
            gap_b = widen(load(points, b + column)) * scale - load(origin, column)
            sum_a, sum_b = sum_a + gap_a * gap_a, sum_b + gap_b * gap_b
        squares[one], squares[other] = total(sum_a), total(sum_b)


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
    reach, origin = np.full(len(queries), np.inf), room_for_one(points)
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
