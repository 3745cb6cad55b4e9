"""Near-duplicates: rows far closer to one another than the local dimension allows."""

import numpy as np

from dimflow.core.arrays import FloatArray, IntArray
from dimflow.sampling.screening.spacing import MATTERS, MOST_SHARE, Spacing
from dimflow.sampling.screening.tails import UNLIKELY, beyond_the_tail

# A twin is so many times closer than the next neighbour.
CLOSER, CLEARLY_CLOSER, BLATANTLY_CLOSER = 2, 3, 100
# Photographs have look-alikes that are closer but not clearly so. Those count only if they move TwoNN this much.
UNCLEAR_MATTERS = 0.08
# A clump of copies that fills a neighbourhood has so many times less room than any other point.
CLUMPED = 10


def near_duplicates(spacing: Spacing) -> IntArray:
    """All but the first row of each group."""
    twins = np.zeros(len(spacing.radii), int)
    twins[beyond_the_tail(1 / spacing.radii, CLUMPED)] = spacing.k
    if len(chosen := np.flatnonzero(spacing.jumps.max(axis=1) > np.log(CLOSER))):
        jumps = spacing.jumps[chosen]
        sizes = np.where(jumps > np.log(CLOSER), jumps * spacing.ranks, 0).argmax(axis=1) + 1
        found = _are_twins(spacing, chosen, sizes)
        twins[chosen[found]] = sizes[found]
    grouped = np.flatnonzero(twins)
    own, others = spacing.near.queries[grouped, None], spacing.near.indices[grouped, : spacing.k]
    return np.unique(np.maximum(own, others)[np.arange(spacing.k) < twins[grouped, None]])


def _are_twins(spacing: Spacing, chosen: IntArray, sizes: IntArray) -> np.ndarray:
    """For each chosen query: whether the jump after its nearest `sizes` neighbours marks them as its copies."""
    jumps, ratios, n = spacing.jumps[chosen, sizes - 1], spacing.jumps[:, 0], len(spacing.radii)
    # A coiled curve has a lower dimension at close range, which the tail of the ratios shows.
    closest = np.log(2.5) / max(np.ptp(np.quantile(ratios, [0.75, 0.9])), 1e-9)
    # From the half of the neighbourhood that the jump is not in.
    nearby = np.where(sizes < spacing.half, spacing.around(spacing.outer, chosen), spacing.inner[chosen])
    dimensions = 0.9 * np.minimum(closest, nearby)
    # A few rows together, away from the rest, are no closer than others are.
    tight = (sizes <= 2) | (CLOSER * spacing.near.distances[chosen, sizes - 1] < np.median(spacing.nearest))
    # The last term pays for looking at every rank.
    found = tight & _beyond_chance(sizes * jumps * dimensions - np.log(sizes * (sizes + 1)), n)
    blatant = tight & (jumps > np.log(BLATANTLY_CLOSER))
    if jumps[found].sum() < UNCLEAR_MATTERS * ratios.sum():
        found &= jumps > np.log(CLEARLY_CLOSER)
    if found.sum() > 2 * MOST_SHARE * n or jumps[found].sum() < MATTERS * ratios.sum():
        found &= blatant
    # So many twins make the tail their own. Even on a line, chance brings only one point in 100 so close.
    return found | blatant if blatant.sum() > 10 + MOST_SHARE * n else found


def _beyond_chance(surprises: FloatArray, n: int) -> np.ndarray:
    """Each is a -log p. If together they are far beyond chance: those of which chance explains a third at most."""
    ordered = np.sort(surprises)[::-1]
    counts = np.arange(1, len(ordered) + 1)
    excess = ordered + np.log(counts / n)
    # Chernoff's bound for a Poisson count, of pairs, since two twins are each other's neighbours.
    if (counts / 2 * (excess - 1)).max() < UNLIKELY:
        return np.zeros(len(surprises), bool)
    return surprises >= ordered[excess > np.log(3)].min(initial=np.inf)
