"""A subset's neighbours, read from the search of the whole wherever that reaches far enough."""

import numpy as np

from dimflow.core.arrays import FloatArray, IntArray
from dimflow.kernels.compiled import kernel


def reach_for(k: int, share: float) -> int:
    """So many neighbours hold k from a random subset of that share, for all but about one point in 500."""
    return int((k + 3 * np.sqrt(k * (1 - share))) / share) + 1


@kernel()
def among_members(
    distances: FloatArray, indices: IntArray, lists: IntArray, is_member: np.ndarray, k: int
) -> tuple[FloatArray, IntArray, IntArray]:
    """The first k members in each of some lists, and the number that each has, up to k."""
    # One more column lets the loop write before it knows whether to keep.
    near, who, counts = (
        np.empty((len(lists), k + 1)),
        np.empty((len(lists), k + 1), np.int32),
        np.empty(len(lists), np.int64),
    )
    for slot, row in enumerate(lists):
        count = 0
        for rank in range(indices.shape[1]):
            near[slot, count], who[slot, count] = distances[row, rank], indices[row, rank]
            count += is_member[indices[row, rank]]
            if count == k:
                break
        counts[slot] = count
    return near[:, :k], who[:, :k], counts


@kernel()
def on_own_side(queries: IntArray, indices: IntArray, side_of: np.ndarray) -> IntArray:
    """How many of each query's listed neighbours are on its side of a split."""
    counts = np.zeros(len(queries), np.int64)
    for slot, query in enumerate(queries):
        for neighbor in indices[slot]:
            counts[slot] += side_of[neighbor] == side_of[query]
    return counts
