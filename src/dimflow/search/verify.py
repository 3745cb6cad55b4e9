"""Float64 kernels that rank candidates by distances taken from coordinate differences."""

import numpy as np

from dimflow.arrays import FloatArray, IntArray
from dimflow.compiled import kernel
from dimflow.search.layout import Layout

# Squared distances this close, relatively, are tied: rescaling integer data moves them by less.
TIE = 1e-10


@kernel(fastmath={"reassoc", "contract"})
def squared_distances(points: FloatArray, layout: Layout, query: int, positions: IntArray) -> FloatArray:
    """In the layout's scale, so that no units overflow."""
    origin, scale = points[layout.rows[query]], layout.scale
    squares = np.empty(len(positions))
    for slot in range(len(positions)):
        row = layout.rows[positions[slot]]
        total = 0.0
        for column in range(len(origin)):
            difference = (np.float64(points[row, column]) - np.float64(origin[column])) * scale
            total += difference * difference
        squares[slot] = total
    return squares


@kernel()
def rank(
    points: FloatArray,
    layout: Layout,
    query: int,
    positions: IntArray,
    distances: FloatArray,
    indices: IntArray,
) -> float:
    """Write the nearest of at least k positions to `distances` and `indices`; return the k-th square."""
    squares = squared_distances(points, layout, query, positions)
    count = len(squares)
    ascending, ordered = np.empty(count), np.full(count, -1, np.int64)
    # Counting the smaller values vectorises, and beats a branching sort at these sizes.
    for slot in range(count):
        square, place = squares[slot], 0
        for other in range(count):
            place += squares[other] < square
        while ordered[place] >= 0:
            place += 1
        ascending[place], ordered[place] = square, positions[slot]
    for slot in range(1, count):
        place = slot
        while (
            place > 0
            and ascending[place] <= ascending[place - 1] * (1 + TIE)
            and layout.tie_breaks[ordered[place]] < layout.tie_breaks[ordered[place - 1]]
        ):
            ordered[place], ordered[place - 1] = ordered[place - 1], ordered[place]
            place -= 1
    for slot in range(len(distances)):
        distances[slot] = np.sqrt(ascending[slot]) / layout.scale
        indices[slot] = layout.rows[ordered[slot]]
    return ascending[len(distances) - 1]


@kernel()
def rank_all(
    points: FloatArray,
    layout: Layout,
    queries: IntArray,
    positions: IntArray,
    counts: IntArray,
    targets: IntArray,
    distances: FloatArray,
    indices: IntArray,
) -> FloatArray:
    """Rank each query's candidates into its target row. The k-th square is infinite where there are too few."""
    reach = np.full(len(queries), np.inf)
    for slot in range(len(queries)):
        if counts[slot] >= distances.shape[1]:
            target, nominated = targets[slot], positions[slot, : counts[slot]]
            reach[slot] = rank(points, layout, queries[slot], nominated, distances[target], indices[target])
    return reach
