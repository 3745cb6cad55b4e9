"""Exact Euclidean neighbours: float32 products nominate, and float64 differences decide.

A row stands only if its k-th distance lies below the floor under every point that was passed over.
Any other row is searched again, at last without float32, so the result does not depend on rounding or threads.
"""

from contextlib import nullcontext
from itertools import combinations_with_replacement
from threading import Lock
from typing import Any

import numpy as np

from dimflow.core.arrays import FloatArray, IntArray, read_only, runs, window_bounds
from dimflow.core.errors import InputError
from dimflow.core.parallel import map_threaded, serial_blas, thread_count
from dimflow.kernels.accelerator import engine_device
from dimflow.kernels.lanes import LANES
from dimflow.kernels.panels import aligned_empty
from dimflow.search import nominate, verify
from dimflow.search.layout import AXES, FEW_POINTS, LEAF, Layout, arrange, leaf_gaps
from dimflow.search.nominate import Candidates, Packed

MOST_NEIGHBORS = 500_000_000
# Few queries at once have the same leaves near them. Many share the cost of converting a leaf.
QUERY_BLOCK, UNCOPIED_QUERY_BLOCK = 512, 2048
PAIR_BLOCK = 1024
CHECKED_ON_CPU = 128
PACK_VALUES = 2**20
# Fewer unproven queries than this go straight to float64.
WORTH_A_CLOSER_LOOK = 4
# Using each product for two points needs all candidates at once: 8 bytes x 2k for each point.
MAX_PAIRED_NEIGHBORS = 30_000_000
# Above this there is no float32 copy of the points, and each leaf is converted whenever it is visited.
MAX_PACKED_VALUES = 150_000_000


def nearest(
    points: FloatArray,
    k: int,
    *,
    rows: IntArray | None = None,
    queries: IntArray | None = None,
    times: IntArray | None = None,
    window: int = 0,
    threads: int | None = None,
    device: Any = "cpu",
) -> tuple[FloatArray, IntArray]:
    """Distances and row indices, queries x k, nearest first.

    Only `rows` are searched, and `queries` and `times` go with them.
    `times` rise strictly. Points within `window` of a query's time, itself included, are not its neighbours.
    """
    rows = np.arange(len(points)) if rows is None else rows
    times = rows if times is None else times
    available = fewest_allowed(times, window)
    if k > available:
        outside = f" outside its Theiler window of {window} samples" if window else ""
        raise InputError(
            f"{len(rows)} points leave a point only {available} neighbours{outside}, too few for k = {k}. "
            "Use a smaller k, or more data."
        )
    if len(rows if queries is None else queries) * k > MOST_NEIGHBORS:
        raise InputError(
            f"points x k is over the limit of {MOST_NEIGHBORS:,} stored neighbours. Set 'queries', or"
            " lower k."
        )
    work = len(rows if queries is None else queries) * len(rows) * max(points.shape[1], 32)
    if (accelerator := engine_device(device, work, points.nbytes)) is not None:
        found = _on_device(points, rows, k, queries, times, window, threads, accelerator)
        if found is not None:
            return found
    with serial_blas():
        search = _Search(read_only(points), rows, k, queries, times, window, thread_count(threads))
        if queries is None and search.pairing_pays():
            search.by_pairs()
        else:
            search.by_boxes()
    return search.distances, search.indices


def _on_device(
    points: FloatArray,
    rows: IntArray,
    k: int,
    queries: IntArray | None,
    times: IntArray,
    window: int,
    threads: int | None,
    device: Any,
) -> tuple[FloatArray, IntArray] | None:
    """One search on the CPU settles the rows that the device left unproven, and checks a sample of the others."""
    from dimflow.kernels.devices import checked
    from dimflow.search.on_device import nearest_on_device

    def agrees(found: tuple[FloatArray, IntArray, IntArray]) -> bool:
        distances, indices, left = found
        again = np.union1d(left, np.linspace(0, len(distances) - 1, CHECKED_ON_CPU).astype(int))
        asked, proven = again if queries is None else queries[again], ~np.isin(again, left)
        right = nearest(points, k, rows=rows, queries=asked, times=times, window=window, threads=threads)
        same = np.allclose(distances[again][proven], right[0][proven], rtol=1e-8, atol=0) and all(
            # Copies of one point may come in either order.
            np.array_equal(points[own], points[expected])
            for own, expected in zip(indices[again][proven], right[1][proven], strict=True)
        )
        distances[again], indices[again] = right
        return bool(same)

    found = checked(
        "the search",
        device,
        lambda size: nearest_on_device(points, rows, k, queries, times, window, device, size),
        agrees,
    )
    return found and found[:2]


def fewest_allowed(times: IntArray, window: int) -> int:
    """The fewest possible neighbours that any point has outside its window."""
    starts, stops = window_bounds(times, window)
    return len(times) - int((stops - starts).max())


def _panels(points: FloatArray, rows: IntArray, center: FloatArray, scale: float, threads: int) -> FloatArray:
    panels = aligned_empty(-(-len(rows) // LEAF) * LEAF // LANES, points.shape[1] + 1)

    def pack(run: slice) -> None:
        nominate.pack_for_scoring(
            points, rows[run.start * LANES : run.stop * LANES], center, scale, panels[run]
        )

    # Each block of queries packs its own, too often to pay for setting up threads.
    if threads == 1:
        pack(slice(0, len(panels)))
    else:
        map_threaded(
            pack, runs(len(panels), _share(len(rows), 1, PACK_VALUES // points.shape[1]) // LANES), threads
        )
    return panels


def _packed(
    points: FloatArray, layout: Layout, positions: IntArray, with_points: bool, threads: int
) -> Packed:
    rows, sketches = layout.rows[positions[: len(positions) * with_points]], layout.sketches
    return Packed(
        _panels(points, rows, layout.center, layout.scale, threads),
        _panels(sketches, positions[: len(sketches)], np.zeros(sketches.shape[1]), 1.0, threads),
    )


def _share(count: int, parts: int, most: int) -> int:
    """The size, in whole leaves, that splits `count` points into so many parts, unless that exceeds `most`."""
    return max(1, min(-(-count // (parts * LEAF)), most // LEAF)) * LEAF


class _Search:
    def __init__(
        self,
        points: FloatArray,
        rows: IntArray,
        k: int,
        queries: IntArray | None,
        times: IntArray,
        window: int,
        threads: int,
    ) -> None:
        self.points, self.k, self.window, self.threads = points, int(k), int(window), threads
        self.layout, self.n = arrange(points, rows, times, threads), len(rows)
        position_of_row = np.argsort(self.layout.rows)
        positions = position_of_row if queries is None else position_of_row[queries]
        # Queries run in leaf order, so that a block of them has the same leaves near it.
        self.targets = np.argsort(positions)
        self.queries = positions[self.targets]
        self.copied = self.n * points.shape[1] <= MAX_PACKED_VALUES
        self.packed = _packed(points, self.layout, np.arange(self.n), self.copied, threads)
        self.distances = np.empty((len(positions), k))
        self.indices = np.empty((len(positions), k), np.int32)

    def pairing_pays(self) -> bool:
        """Pairing halves the products; boxes do better wherever they rule out over half of the leaves."""
        n, d = self.n, self.points.shape[1]
        if d <= AXES or n * self.k > MAX_PAIRED_NEIGHBORS or not self.copied:
            return False
        if n <= FEW_POINTS:
            return True
        pilot = self._nominate_by_boxes(np.linspace(0, n - 1, 32).astype(np.int64))
        nominate.shortlist(pilot, 0, len(pilot.queries))
        corners = self.layout.projected[pilot.queries]
        open_leaves = [
            leaf_gaps(self.layout, at, at) < floor for at, floor in zip(corners, pilot.floor, strict=True)
        ]
        return bool(np.mean(open_leaves) > 0.5)

    def by_boxes(self) -> None:
        def search_block(block: slice) -> None:
            found = self._nominate_by_boxes(self.queries[block])
            self._settle(found, slice(0, len(found.queries)), self.targets[block])

        size = _share(
            len(self.queries), 2 * self.threads, QUERY_BLOCK if self.copied else UNCOPIED_QUERY_BLOCK
        )
        map_threaded(search_block, runs(len(self.queries), size), self.threads)

    def by_pairs(self) -> None:
        n, padded = self.n, len(self.layout.box_low) * LEAF
        found = nominate.no_candidates(np.arange(padded), self.k, self.window)
        found.floor[n:] = -np.inf
        blocks = runs(n, _share(n, 2 * self.threads, PAIR_BLOCK))
        locks = [Lock() for _ in blocks]

        def search_pair(pair: tuple[int, int]) -> None:
            first, second = pair
            with locks[first], locks[second] if first != second else nullcontext():
                runs_of_both = (found.queries[blocks[block]] for block in pair)
                nominate.visit_pairs(self.layout.times, found, self.packed.points, *runs_of_both)

        # Siblings in the tree go first, to lower the floors early. Pairs of one key share no block, and so no lock.
        pairs = sorted(
            combinations_with_replacement(range(len(blocks)), 2), key=lambda pair: pair[0] ^ pair[1]
        )
        map_threaded(search_pair, pairs, self.threads)
        map_threaded(lambda block: self._settle(found, block, self.targets[block]), blocks, self.threads)

    def _nominate_by_boxes(self, queries: IntArray, closer: bool = False) -> Candidates:
        """`closer` is for a second try: centred among the queries, where float32 resolves more, and with 2k."""
        layout, packed = self.layout, self.packed
        if closer:
            center = self.points[layout.rows[queries[len(queries) // 2]]].copy()
            layout = layout._replace(center=center, sketches=layout.sketches[:0])
            packed = Packed(*(panels[:0] for panels in packed))
        found = nominate.no_candidates(queries, self.k * (1 + closer), self.window)
        own, projected = _packed(self.points, layout, queries, True, 1), layout.projected[queries]
        columns = np.ascontiguousarray(projected.T)
        gaps = leaf_gaps(layout, columns.min(axis=1), columns.max(axis=1))

        def visit(leaves: IntArray) -> None:
            offsets = layout.means[leaves] - columns.mean(axis=1)
            near_first = leaves[np.argsort(np.einsum("ij,ij->i", offsets, offsets) + layout.spreads[leaves])]
            nominate.visit_leaves(self.points, layout, packed, own, found, columns, near_first, gaps)
            gaps[leaves] = np.inf

        # The queries' own leaves set floors, under which few other leaves need even be put in order.
        visit(np.unique(queries // LEAF))
        nominate.shortlist(found, 0, len(queries))
        visit(np.flatnonzero(gaps < found.floor.max()))
        return found

    def _settle(self, found: Candidates, block: slice, targets: IntArray) -> None:
        queries, targets, reach = self._prove(found, block, targets)
        for run in runs(len(queries), LEAF):
            left, aims, reaches = queries[run], targets[run], reach[run]
            if len(left) >= WORTH_A_CLOSER_LOOK:
                left, aims, reaches = self._prove(
                    self._nominate_by_boxes(left, True), slice(0, len(left)), aims
                )
            for query, target, own_reach in zip(left, aims, reaches, strict=True):
                self._search_in_float64(query, own_reach, target)

    def _prove(
        self, found: Candidates, block: slice, targets: IntArray
    ) -> tuple[IntArray, IntArray, FloatArray]:
        """Rank the candidates. Returns the queries that they do not settle, with their targets and k-th squares."""
        nominate.shortlist(found, block.start, block.stop)
        queries = found.queries[block]
        reach = self._rank(queries, found.positions[block], found.counts[block], targets) * (
            1 + 2 * verify.TIE
        )
        unproven = reach >= found.floor[block]
        return queries[unproven], targets[unproven], reach[unproven]

    def _rank(
        self, queries: IntArray, nominated: IntArray, counts: IntArray, targets: IntArray
    ) -> FloatArray:
        return verify.rank(
            self.points, self.layout, queries, nominated, counts, targets, self.distances, self.indices
        )

    def _search_in_float64(self, query: int, reach: float, target: int) -> None:
        """For ties at the k-th distance, and for neighbourhoods too small for float32 to resolve."""
        layout, k = self.layout, self.k
        corner = layout.projected[query]
        gaps = leaf_gaps(layout, corner, corner)

        def scan(leaves: IntArray) -> tuple[IntArray, FloatArray, float]:
            positions = (leaves[:, None] * LEAF + np.arange(LEAF)).ravel()
            positions = positions[positions < self.n].astype(np.int32)
            positions = positions[np.abs(layout.times[positions] - layout.times[query]) > self.window]
            squares = np.empty(len(positions))
            verify.measure(self.points, layout, query, positions, verify.room_for_one(self.points), squares)
            return positions, squares, np.partition(squares, k - 1)[k - 1] if len(squares) >= k else np.inf

        if reach == np.inf:
            reach = scan(np.argsort(gaps)[: 2 + k // LEAF])[2] * (1 + 2 * verify.TIE)
        positions, squares, last = scan(np.flatnonzero(gaps <= reach))
        nearer = squares < last * (1 - verify.TIE)
        tied = positions[~nearer & (squares <= last * (1 + verify.TIE))]
        chosen = np.concatenate([positions[nearer], tied[np.argsort(layout.tie_breaks[tied])]])[:k]
        self._rank(np.array([query]), chosen[None], np.array([k]), np.array([target]))
