"""Points far from all others. From afar every neighbour is about as distant, so their own estimates have no bound."""

import numpy as np

from dimflow.core.arrays import IntArray
from dimflow.sampling.screening.spacing import MATTERS, MOST_SHARE, Spacing

# An isolated point reads so many times the usual dimension, and has so many times its neighbours' radius.
INFLATED, BLATANTLY_INFLATED = 4, 30
APART, BLATANTLY_APART = 1.5, 5
# Where this share of neighbours tie, as counts do, a point's own estimate may be any size by chance.
TIED = 0.1


def isolated_rows(spacing: Spacing) -> IntArray:
    radii, usual = spacing.radii, np.median(spacing.outer)
    # A small k is inflated most.
    highest = np.maximum(spacing.outer, spacing.inner)
    chosen = np.flatnonzero(highest > INFLATED * usual)
    inflated = highest[chosen] / np.maximum(usual, spacing.around(spacing.outer, chosen))
    # A sparse part of the data that passes near a dense one is inflated there too, but has such room throughout.
    apart = radii[chosen] / np.maximum(np.quantile(radii, 0.75), spacing.around(radii, chosen))
    least_apart = 2 * APART if np.mean(spacing.jumps[:: max(1, len(radii) // 500)] < 1e-7) > TIED else APART
    found = chosen[(inflated > INFLATED) & (apart > least_apart)]
    excess = (highest[found] - usual).sum() / (usual * len(radii))
    if len(found) <= MOST_SHARE * len(radii) and excess > MATTERS:
        return spacing.near.queries[found]
    return spacing.near.queries[chosen[(inflated > BLATANTLY_INFLATED) & (apart > BLATANTLY_APART)]]
