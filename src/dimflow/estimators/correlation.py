"""The correlation dimension (Grassberger and Procaccia 1983): the number of points within r grows as r^d."""

from typing import NamedTuple

import numpy as np

from dimflow.core.arrays import FloatArray, runs, window_bounds
from dimflow.core.errors import InputError
from dimflow.core.neighborhoods import Neighborhoods
from dimflow.estimators.plateau import flattest_run

PROBES, PILOT_PROBES = 2000, 32
FEWEST_PAIRS = 400
# Beyond this share of all pairs, the set's edge bends the curve.
MOST_PAIRS = 0.1
FEWEST_STEPS = 3


class Scaling(NamedTuple):
    radii: FloatArray
    # The share of pairs within each radius; it doubles from one to the next.
    shares: FloatArray
    dimension: float
    fitted: slice
    is_power_law: bool


def _pair_distances(near: Neighborhoods) -> tuple[FloatArray, int]:
    """The shortest distances from some probes to all points outside their Theiler window, and the count of all.

    The shared search cannot supply these: a radius that suits a sparse region holds over k points in a dense one.
    """
    probes = np.linspace(
        0, len(near.rows) - 1, min(len(near.rows), PROBES, max(100, 10**8 // len(near.rows)))
    ).astype(int)
    times = near.times[near.rows]
    firsts, lasts = (bounds[probes] for bounds in window_bounds(times, near.window))
    pairs = int((len(times) - (lasts - firsts)).sum())
    count = int(MOST_PAIRS * pairs) + 1
    if not near.precomputed:
        points = near.coordinates()
        points -= points.mean(axis=0)
        norms = np.einsum("ij,ij->i", points, points)

    def squares_below(bound: float, chosen: slice) -> FloatArray:
        at = probes[chosen]
        if near.precomputed:
            squares = near.points[np.ix_(near.rows[at], near.rows)].astype(np.float64) ** 2
        else:
            squares = -2 * points[at] @ points.T
            squares += norms
            squares += norms[at, None]
        for row, first, last in zip(squares, firsts[chosen], lasts[chosen], strict=True):
            row[first:last] = np.inf
        return np.compress((squares < bound).ravel(), squares)

    # A few probes suggest a bound that spares storing most pairs. If it keeps too few, all are kept.
    pilot = squares_below(np.inf, slice(None, None, -(-len(probes) // PILOT_PROBES)))
    for bound in float(np.quantile(pilot, 1.5 * MOST_PAIRS)), np.inf:
        found = np.concatenate([squares_below(bound, run) for run in runs(len(probes), PILOT_PROBES)])
        if len(found) >= count:
            break
    found.sort()
    return np.sqrt(np.maximum(found[:count], 0)), pairs


def scaling(near: Neighborhoods) -> Scaling:
    distances, pairs = _pair_distances(near)
    counts = FEWEST_PAIRS * 2 ** np.arange(int(np.log2(max(len(distances) / FEWEST_PAIRS, 1))) + 1)
    radii = np.unique(distances[np.minimum(counts, len(distances)) - 1])
    # Tied distances, as counts have, put more pairs within a radius than were asked for.
    radii = radii[(radii > 0) & (np.diff(radii, append=np.inf) > 1e-6 * radii)]
    if len(radii) <= FEWEST_STEPS:
        raise InputError(
            "too few distinct distances for a correlation dimension. Use 300 points or more, and smooth any"
            " counts."
        )
    shares = np.searchsorted(distances, radii * (1 + 1e-9), "right") / pairs
    steps, is_flat = flattest_run(np.diff(np.log(shares)) / np.diff(np.log(radii)), FEWEST_STEPS)
    fitted = slice(steps.start, steps.stop + 1)
    return Scaling(
        radii, shares, np.polyfit(np.log(radii[fitted]), np.log(shares[fitted]), 1)[0], fitted, is_flat
    )


def correlation(near: Neighborhoods) -> float:
    return scaling(near).dimension
