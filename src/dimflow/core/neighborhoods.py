"""What the search hands to the estimators."""

from typing import Any, NamedTuple

import numpy as np

from dimflow.core.arrays import FloatArray, IntArray, slabs
from dimflow.core.errors import InputError
from dimflow.core.parallel import map_threaded


class Neighborhoods(NamedTuple):
    """`rows`, `queries` and `indices` all count rows of `points`, which may hold more than were used."""

    points: FloatArray
    rows: IntArray
    queries: IntArray
    # Both queries x k, nearest first.
    distances: FloatArray
    indices: IntArray
    # Each row's time, and the Theiler window that was excluded.
    times: IntArray
    window: int
    # Whether `points` is a square matrix of distances rather than coordinates.
    precomputed: bool = False
    device: Any = "cpu"

    def require(self, k: int) -> None:
        if k > (available := self.distances.shape[1]):
            raise InputError(
                f"{len(self.rows)} distinct points give each at most {available} usable neighbours, "
                f"too few for k = {k}. Use k of at most {available}, or more data."
            )

    def means(self, counts: list[int], threads: int | None, of: Any = np.positive) -> FloatArray:
        """For each count, one row: every query's mean of a function over that many of its distances."""
        weights = (np.arange(max(counts))[:, None] < counts) / counts
        blocks = (
            self.distances[slab, : max(counts)] for slab in slabs(len(self.distances), 16 * max(counts))
        )
        return np.concatenate(map_threaded(lambda block: of(block, dtype=float) @ weights, blocks, threads)).T

    def radii(self, ks: list[int]) -> FloatArray:
        """For each k, one row: every query's distance to that neighbour."""
        return self.distances[:, np.subtract(ks, 1)].T.astype(np.float64)

    def require_coordinates(self) -> None:
        if self.precomputed:
            raise InputError(
                "this estimator needs coordinates, and has only a distance matrix. Choose another."
            )

    def coordinates(self) -> FloatArray:
        self.require_coordinates()
        return self.points[self.rows].astype(np.float64)
