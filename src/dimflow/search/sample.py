"""A sample: chosen rows of a matrix, with all that is needed to search them or to draw from them."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal, Self

import numpy as np

from dimflow.arrays import FloatArray, IntArray
from dimflow.errors import InputError
from dimflow.neighborhoods import Neighborhoods
from dimflow.search.distinct import distinct_rows, signatures
from dimflow.search.exact import fewest_allowed, nearest
from dimflow.search.precomputed import distinct_by_distance, nearest_in_matrix
from dimflow.search.temporal import thin
from dimflow.seeds import generator, subset

MOST_BLOCKS = 64


def varying_rows(points: FloatArray, precomputed: bool = False) -> IntArray:
    """The distinct rows of a matrix that is not constant."""
    rows = distinct_by_distance(points) if precomputed else distinct_rows(points)
    if len(rows) == 1:
        raise InputError(
            f"the matrix is constant: all {len(points)} rows are the same point, which has no dimension. "
            "Check that the right data was loaded."
        )
    return rows


@dataclass(frozen=True, eq=False)
class Sample:
    points: FloatArray
    rows: IntArray
    # One for each row of `points`. Times jump at gaps and between trials.
    times: IntArray
    order: Literal["independent", "series", "trials"] = "independent"
    window: int = 0
    queries: int | None = None
    precomputed: bool = False
    seed: tuple[Any, ...] = (0,)
    threads: int | None = None
    device: Any = "cpu"
    # What is known about the data: channels, rate, row_facts, duplicates, stride.
    facts: dict[str, Any] = field(default_factory=dict)
    searched: Neighborhoods | None = None

    def random(self, purpose: str) -> np.random.Generator:
        return generator(*self.seed, purpose)

    @property
    def coordinates(self) -> FloatArray:
        self.require_coordinates()
        return self.points if len(self.rows) == len(self.points) else self.points[self.rows]

    def require_coordinates(self) -> None:
        if self.precomputed:
            raise InputError("this analysis needs coordinates, and has only a distance matrix. Leave it out.")

    @property
    def segments(self) -> IntArray:
        """For each row of `points`, the number of its trial or unbroken stretch."""
        return np.cumsum(np.diff(self.times, prepend=self.times[0]) > 1)

    @cached_property
    def most_neighbors(self) -> int:
        """The largest k that every point can have."""
        return fewest_allowed(self.times[self.rows], self.window)

    def row_fact(self, name: str) -> np.ndarray:
        """A label or covariate, for each row of `points`."""
        known = {key.lower(): values for key, values in self.facts.get("row_facts", {}).items()}
        if name.lower() not in known:
            raise InputError(
                f"there is no label or covariate '{name}'. The data has: {', '.join(known) or 'none'}."
            )
        return np.asarray(known[name.lower()])

    def with_rows(self, rows: IntArray) -> Self:
        """Queries shrink in proportion, so that their share of the error stays the same."""
        queries = self.queries and max(1, round(self.queries * len(rows) / len(self.rows)))
        return replace(self, rows=np.sort(rows), queries=queries, searched=None)

    def with_points(self, points: FloatArray) -> Self:
        """The same times in other coordinates, in which other rows may be repeats."""
        return replace(self, points=points, rows=self.rows[varying_rows(points[self.rows])], searched=None)

    def blocks(self) -> IntArray:
        """For each chosen row, the unit that resampling keeps whole: its trial, its stretch of time, or itself."""
        if self.order == "trials":
            return np.unique(self.segments[self.rows], return_inverse=True)[1]
        if self.order == "independent":
            # Numbered along a fixed direction, so that reordering the rows draws the same points.
            return (
                np.arange(len(self.rows))
                if self.precomputed
                else signatures(self.points, self.rows)[0].argsort().argsort()
            )
        within_window = len(self.rows) - self.most_neighbors
        return np.arange(len(self.rows)) // max(-(-len(self.rows) // MOST_BLOCKS), within_window)

    def drawn(self, n: int, random: np.random.Generator) -> Self:
        """n of the rows at random; in whole trials, but for the last, where there are trials."""
        if n > len(self.rows):
            raise InputError(
                f"there are only {len(self.rows)} distinct points, and {n} are needed. Lower 'samples'."
            )
        units = np.arange(len(self.rows)) if self.order == "series" else self.blocks()
        return self.with_rows(
            self.rows[np.argsort(random.permutation(units.max() + 1)[units], kind="stable")[:n]]
        )

    def thinned(self, stride: int, length: int | None = None) -> Self:
        return replace(self, rows=thin(self.rows, self.times, stride)[:length], searched=None)

    def neighbors(self, k: int) -> Neighborhoods:
        """At least k neighbours, or as many as the data allows. Estimators refuse a k beyond them."""
        rows, times = self.rows, self.times[self.rows]
        k = max(1, min(k, self.most_neighbors))
        if self.searched is not None and self.searched.distances.shape[1] >= k:
            return self.searched
        asked = None
        if self.queries is not None and self.queries < len(rows):
            ranked = np.arange(len(rows)) if self.order != "independent" else self.blocks().argsort()
            asked = np.sort(ranked[subset(len(rows), self.queries, self.random("queries"))])
        if self.precomputed:
            distances, indices = nearest_in_matrix(self.points, rows, k, asked, times, self.window)
        else:
            options: dict[str, Any] = {
                "times": times,
                "window": self.window,
                "threads": self.threads,
                "device": self.device,
            }
            distances, indices = nearest(self.points, k, rows=rows, queries=asked, **options)
        queries = rows if asked is None else rows[asked]
        return Neighborhoods(
            self.points,
            rows,
            queries,
            distances,
            indices,
            self.times,
            self.window,
            self.precomputed,
            self.device,
        )
