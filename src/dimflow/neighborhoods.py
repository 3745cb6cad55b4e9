"""What the search hands to the estimators."""

from typing import NamedTuple

from dimflow.arrays import FloatArray, IntArray


class Neighborhoods(NamedTuple):
    """`rows`, `queries` and `indices` all count rows of `points`, which may hold more than were used."""

    points: FloatArray
    rows: IntArray
    queries: IntArray
    # Both queries x k, nearest first.
    distances: FloatArray
    indices: IntArray
