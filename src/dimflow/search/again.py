"""A search that reaches further than the stored one, for estimators that choose their own k."""

import numpy as np

from dimflow.core.arrays import IntArray
from dimflow.core.neighborhoods import Neighborhoods
from dimflow.search.exact import fewest_allowed, nearest
from dimflow.search.precomputed import nearest_in_matrix


def reaching(near: Neighborhoods, k: int, asked: IntArray | None = None) -> Neighborhoods:
    """k neighbours, or as many as the data allows, of every row or of those at the places `asked`."""
    times = near.times[near.rows]
    k, queries = min(k, fewest_allowed(times, near.window)), near.rows if asked is None else near.rows[asked]
    if k <= near.distances.shape[1] and np.array_equal(queries, near.queries):
        distances, indices = near.distances[:, :k], near.indices[:, :k]
    elif near.precomputed:
        distances, indices = nearest_in_matrix(near.points, near.rows, k, asked, times, near.window)
    else:
        distances, indices = nearest(
            near.points, k, rows=near.rows, queries=asked, times=times, window=near.window, device=near.device
        )
    return near._replace(queries=queries, distances=distances, indices=indices)
