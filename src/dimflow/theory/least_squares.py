"""Decide hull membership by non-negative least squares (Lawson and Hanson's active sets).

A query q is inside if weights w >= 0 solve sum w_i (p_i, 1) = (q, 1). Otherwise the least residual r has
r . (p_i, 1) <= 0 < r . (q, 1), which is a separating hyperplane; the search stops at the first such r.

Most steps choose their point from a short list. All points are scanned only when that list has nothing to offer.
"""

import numpy as np

from dimflow.core.arrays import FloatArray, IntArray
from dimflow.kernels.compiled import kernel

FAST = {"reassoc", "contract"}
INSIDE, OUTSIDE, UNDECIDED = 1, 0, -1
# A scan lists the best point from each of this many runs of them. The list holds the last few scans.
RUNS, SCANS_KEPT = 128, 4


@kernel(fastmath=FAST)
def _remove_span(vector: FloatArray, basis: FloatArray, size: int, coefficients: FloatArray) -> float:
    """Gram-Schmidt, twice over so that a tiny remainder is still orthogonal. Returns the remainder's length."""
    coefficients[:size] = 0
    for _ in range(2):
        for row in range(size):
            along = 0.0
            for column in range(len(vector)):
                along += basis[row, column] * vector[column]
            coefficients[row] += along
            for column in range(len(vector)):
                vector[column] -= along * basis[row, column]
    return np.sqrt(np.sum(vector * vector))


@kernel(fastmath=FAST)
def _best(
    columns: FloatArray, start: int, stop: int, residual: FloatArray, gains: FloatArray
) -> tuple[int, float]:
    """Which of those columns has the largest product with the residual, and that product."""
    if stop <= start:
        return start, -np.inf
    gains[: stop - start] = 0
    for axis in range(len(residual)):
        values, weight = columns[axis, start:stop], residual[axis]
        for at in range(len(values)):
            gains[at] += values[at] * weight
    best = int(gains[: stop - start].argmax())
    return start + best, gains[best]


@kernel(fastmath=FAST, error_model="numpy")
def _solve(
    columns: FloatArray,
    target: FloatArray,
    tolerance: float,
    active: IntArray,
    weights: FloatArray,
    residual: FloatArray,
) -> int:
    width = len(target)
    # The active rows are triangle @ basis, with an orthonormal basis.
    basis, triangle = np.empty((width, width)), np.empty((width, width))
    along, trial = np.empty(width), np.empty(width)
    size, length, n = 0, 1.0, columns.shape[1]
    run, room = max(-(-n // RUNS), 16), RUNS * SCANS_KEPT
    listed, listed_columns, ever_listed = np.empty(room, np.int64), np.empty((width, room)), 0
    gains = np.empty(max(run, room))
    residual[:] = target
    for _ in range(100 * width + 1000):
        # The last coordinate is 1 for every point, so any gap between them and the query separates.
        separating = np.sum(target * residual) - tolerance * length if size else -np.inf
        entering, gain = 0, -np.inf
        if ever_listed:
            slot, gain = _best(listed_columns, 0, min(ever_listed, room), residual, gains)
            entering = listed[slot]
        if size == width or gain < separating or gain <= 1e-14 * length:
            for start in range(0, n, run):
                best, its_gain = _best(columns, start, min(start + run, n), residual, gains)
                listed[ever_listed % room] = best
                for axis in range(width):
                    listed_columns[axis, ever_listed % room] = columns[axis, best]
                ever_listed += 1
                if its_gain > gain:
                    entering, gain = best, its_gain
            if gain < separating:
                return OUTSIDE
            if size == width or gain <= 1e-14 * length:
                return INSIDE if length <= 4 * tolerance else UNDECIDED
        active[size], weights[size], factored = entering, 0.0, size
        size += 1
        while True:
            for row in range(factored, size):
                basis[row] = columns[:, active[row]]
                triangle[row, row] = _remove_span(basis[row], basis, row, triangle[row])
                basis[row] /= triangle[row, row]
            residual[:] = target
            length = _remove_span(residual, basis, size, along)
            for row in range(size - 1, -1, -1):
                total = along[row]
                for later in range(row + 1, size):
                    total -= triangle[later, row] * trial[later]
                trial[row] = total / triangle[row, row]
            # Move towards the unconstrained solution until a weight reaches zero, and drop that point.
            step, leaving = 1.0, -1
            for row in range(size):
                if trial[row] < 0 and weights[row] / (weights[row] - trial[row]) <= step:
                    step, leaving = weights[row] / (weights[row] - trial[row]), row
            for row in range(size):
                weights[row] = max(weights[row] + step * (trial[row] - weights[row]), 0.0)
            if leaving < 0:
                break
            size, factored = size - 1, leaving
            for row in range(leaving, size):
                active[row], weights[row] = active[row + 1], weights[row + 1]
            weights[size] = 0
        if length <= tolerance:
            return INSIDE
    return UNDECIDED


@kernel()
def decide(
    columns: FloatArray,
    targets: FloatArray,
    tolerance: float,
    verdicts: IntArray,
    active: IntArray,
    weights: FloatArray,
    residuals: FloatArray,
) -> None:
    """`columns` has (p_i, 1) in each column."""
    for query in range(len(targets)):
        verdicts[query] = _solve(
            columns, targets[query], tolerance, active[query], weights[query], residuals[query]
        )
