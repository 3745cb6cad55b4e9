"""Rows whose neighbourhoods are unlike those of any smooth density: isolated points and near-duplicates.

Real data has a few of both at its edges. So unless they are blatant, they count only if they move an estimate.
"""

import numpy as np

from dimflow.arrays import FloatArray, IntArray
from dimflow.neighborhoods import Neighborhoods
from dimflow.screening.tails import UNLIKELY, beyond_the_tail

NEIGHBORS, FEWEST_NEIGHBORS = 20, 8
# More than this share of the points are no longer a few.
MOST_SHARE = 0.05
# The share by which they must move an estimate.
MATTERS = 0.05
# An isolated point reads so many times the usual dimension, and has so many times its neighbours' radius.
INFLATED, BLATANTLY_INFLATED = 4, 30
APART, BLATANTLY_APART = 1.5, 5
# A near-duplicate is so many times closer than the next neighbour. The less clearly, the more they must matter.
CLOSER, CLEARLY_CLOSER, BLATANTLY_CLOSER = 2, 3, 100
# A clump of copies has so many times less room than any other point.
CLUMPED = 10


def _distances(near: Neighborhoods) -> FloatArray:
    return np.maximum(near.distances[:, :NEIGHBORS], 1e-300, dtype=np.float64)


def outer_dimensions(distances: FloatArray, inner: int | None = None) -> FloatArray:
    """The local MLE from neighbour `inner` on: by default the outer half, which no twin or fellow stray reaches."""
    inner = inner or distances.shape[1] // 2
    logs = np.log(distances[:, inner - 1 :])
    waits = np.diff(logs, axis=1) @ np.arange(inner, distances.shape[1])
    return (logs.shape[1] - 1) / np.maximum(waits, 1e-9)


def _around(near: Neighborhoods, values: FloatArray, chosen: IntArray) -> FloatArray:
    """The median over each chosen query's neighbours, or over all queries where the neighbours are not among them."""
    if len(near.queries) < len(near.rows):
        return np.full(len(chosen), np.median(values))
    return np.median(values[np.searchsorted(near.rows, near.indices[chosen, :NEIGHBORS])], axis=1)


def isolated_rows(near: Neighborhoods) -> IntArray:
    """From afar all neighbours are about equally distant, so such a point's own estimate has no bound."""
    distances = _distances(near)
    dimensions, radii = outer_dimensions(distances), distances[:, -1]
    usual = np.median(dimensions)
    # A small k is inflated most.
    highest = np.maximum(dimensions, outer_dimensions(distances[:, : distances.shape[1] // 2], 1))
    chosen = np.flatnonzero(highest > INFLATED * usual)
    inflated = highest[chosen] / np.maximum(usual, _around(near, dimensions, chosen))
    # A sparse part of the data that passes near a dense one is inflated there too, but has room like that throughout.
    apart = radii[chosen] / np.maximum(np.quantile(radii, 0.75), _around(near, radii, chosen))
    found = chosen[(inflated > INFLATED) & (apart > APART)]
    excess = (highest[found] - usual).sum() / (usual * len(radii))
    if len(found) <= MOST_SHARE * len(radii) and excess > MATTERS:
        return near.queries[found]
    return near.queries[chosen[(inflated > BLATANTLY_INFLATED) & (apart > BLATANTLY_APART)]]


def near_duplicates(near: Neighborhoods) -> IntArray:
    """All but the first row of each group that is far tighter than the local dimension allows."""
    distances = _distances(near)
    sizes = np.zeros(len(distances), int)
    sizes[beyond_the_tail(1 / distances[:, -1], CLUMPED)] = distances.shape[1]
    chosen = np.flatnonzero((CLOSER * distances[:, :-1] < distances[:, 1:]).any(axis=1))
    if len(chosen):
        logs = np.diff(np.log(distances[chosen]), axis=1)
        size = (logs * np.arange(1, distances.shape[1]) * (logs > np.log(CLOSER) - 1e-9)).argmax(axis=1) + 1
        jump, ratios = logs[np.arange(len(chosen)), size - 1], np.log(distances[:, 1] / distances[:, 0])
        # A coiled curve has a lower dimension at close range, which the tail of the ratios shows.
        closest = np.log(2.5) / max(np.ptp(np.quantile(ratios, [0.75, 0.9])), 1e-9)
        # Measured on the side of the jump that has more neighbours.
        half = distances.shape[1] // 2
        outer = _around(near, outer_dimensions(distances), chosen)
        nearby = np.where(size < half, outer, outer_dimensions(distances[chosen, :half], 1))
        dimension = 0.9 * np.minimum(closest, nearby)
        found = _beyond_chance(size * jump * dimension - np.log(size * (size + 1)), len(distances))
        # A few rows together, away from the rest, are no closer than others are.
        tight = (size <= 2) | (CLOSER * distances[chosen, size - 1] < np.median(distances[:, 0]))
        found &= tight
        blatant = tight & (jump > np.log(BLATANTLY_CLOSER))
        if jump[found].sum() < 1.6 * MATTERS * ratios.sum():
            found &= jump > np.log(CLEARLY_CLOSER)
        if found.sum() > 2 * MOST_SHARE * len(distances) or jump[found].sum() < MATTERS * ratios.sum():
            found &= blatant
        # So many twins make the tail their own. Even on a line, chance brings only one point in 100 so close.
        if blatant.sum() > 10 + MOST_SHARE * len(distances):
            found |= blatant
        sizes[chosen[found]] = size[found]
    twins = np.flatnonzero(sizes)
    own, others = near.queries[twins, None], near.indices[twins, : distances.shape[1]]
    return np.unique(np.maximum(own, others)[np.arange(distances.shape[1]) < sizes[twins, None]])


def _beyond_chance(surprises: FloatArray, n: int) -> np.ndarray:
    """Each is a -log p. If together they are far beyond chance: those of which chance explains a third at most."""
    ordered = np.sort(surprises)[::-1]
    counts = np.arange(1, len(ordered) + 1)
    excess = ordered + np.log(counts / n)
    # Chernoff's bound for a Poisson count, of pairs, since two twins are each other's neighbours.
    if (counts / 2 * (excess - 1)).max() < UNLIKELY:
        return np.zeros(len(surprises), bool)
    return surprises >= ordered[excess > np.log(3)].min(initial=np.inf)
