"""A sample: chosen rows of a matrix, with all that is needed to search them or to draw from them."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal, Self

import numpy as np

from dimflow.core.arrays import FloatArray, IntArray, clock, unit_rows
from dimflow.core.errors import InputError
from dimflow.core.neighborhoods import Neighborhoods
from dimflow.core.points import Facts, row_facts_of, times_of
from dimflow.core.seeds import generator, subset
from dimflow.sampling.temporal import thin
from dimflow.search.distinct import distinct_rows, signatures
from dimflow.search.exact import fewest_allowed, nearest
from dimflow.search.precomputed import distinct_by_distance, nearest_in_matrix
from dimflow.search.within import among_members, on_own_side

MOST_BLOCKS, MOST_REUSED = 64, 5_000_000
Order = Literal["independent", "series", "trials"]


def varying_rows(points: FloatArray, precomputed: bool = False) -> IntArray:
    """The distinct rows of a matrix that is not constant."""
    rows = distinct_by_distance(points) if precomputed else distinct_rows(points)
    if len(rows) == 1:
        raise InputError(
            f"the matrix is constant: all {len(points)} rows are the same point, which has no dimension. "
            "Check that the right data was loaded."
        )
    return rows


def order_of(facts: Facts, series: bool) -> Order:
    return "trials" if facts.get("trials") else "series" if series else "independent"


@dataclass(frozen=True, eq=False)
class Sample:
    points: FloatArray
    rows: IntArray
    # One for each row of `points`. Times jump at gaps and between trials.
    times: IntArray
    order: Order = "independent"
    window: int = 0
    queries: int | None = None
    precomputed: bool = False
    seed: tuple[Any, ...] = (0,)
    threads: int | None = None
    device: Any = "cpu"
    facts: Facts = field(default_factory=Facts)
    # Repeated rows, which count once; and the thinning, if any was asked for.
    duplicates: int = 0
    stride: int | None = None
    searched: Neighborhoods | None = None
    # The search of a sample that this one was taken from.
    whole: Neighborhoods | None = None
    # Some of its queries again, with more neighbours.
    deeper: Neighborhoods | None = None
    # The rows that screening took out, by reason.
    left_out: dict[str, IntArray] = field(default_factory=dict)
    # What the user should be told of how the data was taken.
    notes: tuple[str, ...] = ()

    @classmethod
    def of(cls, points: FloatArray, facts: Facts, metric: str, series: bool, **more: Any) -> Self:
        """Every distinct row. `series` says that the rows follow one another in time."""
        points = unit_rows(points) if metric == "cosine" else points
        rows = varying_rows(points, metric == "precomputed")
        times = times_of(facts.get("segments") or [[0, len(points)]])
        more |= {
            "precomputed": metric == "precomputed",
            "facts": facts,
            "duplicates": len(points) - len(rows),
        }
        return cls(points, rows, times, order_of(facts, series), **more)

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

    @property
    def starts(self) -> IntArray:
        """The first row of each trial or unbroken stretch."""
        return np.flatnonzero(np.diff(self.segments, prepend=-1))

    @cached_property
    def most_neighbors(self) -> int:
        """The largest k that every point can have."""
        return fewest_allowed(self.times[self.rows], self.window)

    def row_fact(self, name: str) -> np.ndarray:
        """A label or covariate, for each row of `points`."""
        known = {key.lower(): values for key, values in row_facts_of(self.facts).items()}
        if name.lower() not in known:
            raise InputError(
                f"there is no label or covariate '{name}'. The data has: {', '.join(known) or 'none'}."
            )
        return np.asarray(known[name.lower()])

    def with_rows(self, rows: IntArray) -> Self:
        """Queries shrink in proportion, so that their share of the error stays the same."""
        queries = self.queries and max(1, round(self.queries * len(rows) / len(self.rows)))
        return replace(self, rows=np.sort(rows), queries=queries, searched=None)

    def with_search(self, k: int) -> Self:
        return replace(self, searched=self.neighbors(k))

    def for_subsets(self, k: int = 1) -> Self:
        """With a search of at least k neighbours, from which its subsets then take theirs where they can."""
        near = self.neighbors(k)
        # A stored search may hold more than any subset here can use.
        width = max(k, MOST_REUSED // len(near.queries))
        lists = {"distances": np.float64, "indices": np.int32}
        own: Any = {
            name: np.require(getattr(near, name)[:, :width], kind, ["C", "W"]) for name, kind in lists.items()
        }
        return replace(self, searched=near, whole=near._replace(**own), deeper=None)

    def deepened(self, splits: list[np.ndarray], k: int) -> Self:
        """Search once, further, for all queries that would run out of neighbours on their own side of any split."""
        if (whole := self.whole) is None:
            return self
        side_of, short = np.zeros(len(self.points), bool), np.zeros(len(whole.queries), bool)
        for split in splits:
            side_of[self.rows] = split
            short |= on_own_side(whole.queries, whole.indices, side_of) < k
        if not 0 < short.mean() < 0.5:
            return self
        reach, queries = min(2 * whole.indices.shape[1], self.most_neighbors), whole.queries[short]
        distances, indices = self._nearest(reach, np.searchsorted(self.rows, queries))
        return replace(
            self,
            deeper=whole._replace(queries=queries, distances=distances, indices=indices.astype(np.int32)),
        )

    def _from_whole(self, k: int) -> Neighborhoods | None:
        """Only the queries whose stored neighbours run out are searched again."""
        if (whole := self.whole) is None or whole.points is not self.points or whole.window != self.window:
            return None
        is_member = np.zeros(len(self.points), bool)
        is_member[self.rows] = True
        lists, wanted = (
            np.flatnonzero(is_member[whole.queries]),
            min(self.queries or len(self.rows), len(self.rows)),
        )
        enough = len(lists) == wanted if wanted == len(self.rows) else 0.8 < len(lists) / wanted < 1.25
        if (
            not enough
            or whole.indices.shape[1] * len(self.rows) < k * len(whole.rows)
            or is_member[whole.rows].sum() < len(self.rows)
        ):
            return None
        distances, indices, counts = among_members(whole.distances, whole.indices, lists, is_member, k)
        if self.deeper and (again := (counts < k) & np.isin(whole.queries[lists], self.deeper.queries)).any():
            places = np.searchsorted(self.deeper.queries, whole.queries[lists[again]])
            distances[again], indices[again], counts[again] = among_members(
                self.deeper.distances, self.deeper.indices, places, is_member, k
            )
        if (short := counts < k).any():
            distances[short], indices[short] = self._nearest(
                k, np.searchsorted(self.rows, whole.queries[lists[short]])
            )
        return whole._replace(
            rows=self.rows, queries=whole.queries[lists], distances=distances, indices=indices
        )

    def without(self, **found: IntArray) -> Self:
        """Leave rows out, each for its reason. Only the queries that had one for a neighbour are searched again."""
        gone = np.zeros(len(self.points), bool)
        gone[np.concatenate([self.rows[:0], *found.values()])] = True
        left_out = self.left_out | {
            reason: np.union1d(self.left_out.get(reason, rows), rows) for reason, rows in found.items()
        }
        rest = replace(self, rows=self.rows[~gone[self.rows]], searched=None, left_out=left_out)
        if (near := self.searched) is None:
            return rest
        k, kept = min(near.distances.shape[1], rest.most_neighbors), ~gone[near.queries]
        queries, distances, indices = near.queries[kept], near.distances[kept, :k], near.indices[kept, :k]
        if (stale := gone[indices].any(axis=1)).any():
            distances[stale], indices[stale] = rest._nearest(k, np.searchsorted(rest.rows, queries[stale]))
        near = near._replace(rows=rest.rows, queries=queries, distances=distances, indices=indices)
        return replace(rest, searched=near)

    @property
    def gone(self) -> IntArray:
        """Every row that screening left out."""
        return np.unique(np.concatenate([self.rows[:0], *self.left_out.values()]))

    @property
    def patched(self) -> FloatArray:
        """The points, with other rows copied over those left out: for work that needs an unbroken series."""
        if not len(gone := self.gone):
            return self.points
        points = np.array(self.points)
        points[gone] = points[np.resize(np.delete(np.arange(len(points)), gone), len(gone))]
        return points

    @property
    def seconds(self) -> FloatArray:
        """When each row of `points` was recorded; in rows, where the rate is unknown."""
        return clock(self.times, self.facts.get("onsets"), self.facts.get("rate") or 1)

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
        return replace(self, rows=thin(self.rows, self.times, stride)[:length], stride=stride, searched=None)

    def neighbors(self, k: int) -> Neighborhoods:
        """At least k neighbours, or as many as the data allows. Estimators refuse a k beyond them."""
        rows, k = self.rows, max(1, min(k, self.most_neighbors))
        if self.searched is not None and self.searched.distances.shape[1] >= k:
            return self.searched
        if self.searched is None and (near := self._from_whole(k)):
            return near
        asked = None
        if self.searched is not None and len(self.searched.queries) < len(rows):
            # These have been screened, where others may not have been.
            asked = np.searchsorted(rows, self.searched.queries)
        elif self.queries is not None and self.queries < len(rows):
            ranked = np.arange(len(rows)) if self.order != "independent" else self.blocks().argsort()
            asked = np.sort(ranked[subset(len(rows), self.queries, self.random("queries"))])
        return Neighborhoods(
            self.points,
            rows,
            rows if asked is None else rows[asked],
            *self._nearest(k, asked),
            self.times,
            self.window,
            self.precomputed,
            self.device,
        )

    def _nearest(self, k: int, asked: IntArray | None) -> tuple[FloatArray, IntArray]:
        times = self.times[self.rows]
        if self.precomputed:
            return nearest_in_matrix(self.points, self.rows, k, asked, times, self.window)
        options: dict[str, Any] = {"window": self.window, "threads": self.threads, "device": self.device}
        return nearest(self.points, k, rows=self.rows, queries=asked, times=times, **options)
