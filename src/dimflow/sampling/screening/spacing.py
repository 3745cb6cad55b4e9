"""How the distances grow within each neighbourhood, which is what the screens for single points look at."""

from functools import cached_property

import numpy as np

from dimflow.core.arrays import FloatArray, IntArray
from dimflow.core.neighborhoods import Neighborhoods

NEIGHBORS, FEWEST_NEIGHBORS = 20, 8
# Real data has a few odd points at its edges. Unless they are blatant, they count only if they are at most the
# first share of the points, and move an estimate by the second.
MOST_SHARE, MATTERS = 0.05, 0.05


class Spacing:
    def __init__(self, near: Neighborhoods) -> None:
        self.near, self.k = near, min(NEIGHBORS, near.distances.shape[1])
        logs = np.maximum(near.distances[:, : self.k], 1e-300, dtype=np.float64)
        self.nearest, self.radii = logs[:, 0].copy(), logs[:, -1].copy()
        # Column j is log(u_(j + 2) / u_(j + 1)). Under a smooth density its mean is 1 / (d (j + 1)).
        self.jumps = np.diff(np.log(logs, out=logs), axis=1)
        self.ranks, self.half = np.arange(1, self.k), self.k // 2

    def _dimensions(self, columns: slice) -> FloatArray:
        return len(self.ranks[columns]) / np.maximum(self.jumps[:, columns] @ self.ranks[columns], 1e-9)

    @cached_property
    def inner(self) -> FloatArray:
        """The local MLE from the inner half of each neighbourhood."""
        return self._dimensions(slice(0, self.half - 1))

    @cached_property
    def outer(self) -> FloatArray:
        """The same from the outer half, which no twin or fellow stray reaches."""
        return self._dimensions(slice(self.half - 1, None))

    def around(self, values: FloatArray, chosen: IntArray) -> FloatArray:
        """The median over each chosen query's neighbours; over all queries, if those are only some of the rows."""
        near = self.near
        if len(near.queries) < len(near.rows):
            return np.full(len(chosen), np.median(values))
        by_row = np.empty(len(near.points))
        by_row[near.rows] = values
        return np.sort(by_row[near.indices[chosen, : self.k]], axis=1)[:, self.half]
