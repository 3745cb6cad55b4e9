"""Step 2: what the neighbourhoods of each size say, by how fast they grow and by their shape."""

from dataclasses import replace
from functools import cache
from typing import NamedTuple

import numpy as np
from scipy.special import betaincinv, digamma

from dimflow.core.arrays import FloatArray, as_points
from dimflow.core.neighborhoods import Neighborhoods
from dimflow.sampling.sample import Sample, varying_rows

SPHERES = np.geomspace(0.2, 2000, 48)
# A local spectrum takes so many components, and at most so many of the neighbours.
MOST_AXES, MOST_NEIGHBORS = 48, 160
# The queries for the small scales, and for the large ones.
QUERIES, CENTRES = 2500, 48
FEWEST_NEIGHBORS, NEAR = 8, 32


class Step(NamedTuple):
    k: int
    # The median distance to neighbour k, as a share of the data's own radius.
    scale: float
    id: float


def in_coordinates(sample: Sample, scores: FloatArray, queries: int) -> Sample:
    """The sample's rows, at their own times, in other coordinates."""
    points = as_points(np.ascontiguousarray(scores))
    queries = min(queries, sample.queries or queries)
    return replace(
        sample,
        points=points,
        rows=varying_rows(points),
        times=sample.times[sample.rows],
        queries=queries,
        searched=None,
        left_out={},
    )


@cache
def _growth_on_spheres(k: int, n: int) -> FloatArray:
    """On a d-sphere, chord^2 / 4 is Beta(d / 2, d / 2), and neighbour k is at its quantile Beta(k, n - k)."""
    inner, outer = (
        betaincinv(SPHERES / 2, SPHERES / 2, np.exp(digamma(rank) - digamma(n))) for rank in (k, 2 * k)
    )
    return np.log(outer / inner) / 2


def growth_dimension(near: Neighborhoods, k: int) -> float:
    """The dimension of the sphere on which as many points would show the same growth from neighbour k to 2k."""
    growth = np.log(near.distances[:, 2 * k - 1].astype(np.float64) / near.distances[:, k - 1]).mean()
    expected = _growth_on_spheres(k, len(near.rows))
    return float(np.exp(np.interp(-np.log(max(growth, 1e-12)), -np.log(expected), np.log(SPHERES))))


def local_gaps(near: Neighborhoods, k: int) -> FloatArray:
    """The mean log ratio of each local principal variance to the next, among k neighbours."""
    points = near.points[:, :MOST_AXES][near.indices[:, : k : -(-k // MOST_NEIGHBORS)]]
    points = points - points.mean(axis=1, keepdims=True)
    products = points.mT @ points if points.shape[1] > points.shape[2] else points @ points.mT
    variances = np.linalg.eigvalsh(products)[:, ::-1][:, : k // 2 + 2]
    # Below this, the steps are those of rounding and of curvature's higher orders.
    return -np.diff(np.log(np.maximum(variances, 1e-4 * variances[:, :1])).mean(axis=0))


def both_scales(sample: Sample, scores: np.ndarray) -> tuple[Sample, Sample]:
    """Many queries for the few nearest neighbours, which scatter most, and few for a quarter of all points."""
    fine = in_coordinates(sample, scores, QUERIES)
    return fine.with_search(NEAR), replace(fine, queries=CENTRES).with_search(
        max(FEWEST_NEIGHBORS, fine.most_neighbors // 4)
    )


def steps_of(fine: Sample, coarse: Sample, radius: float) -> list[Step]:
    near, far, steps = fine.neighbors(NEAR), coarse.neighbors(coarse.most_neighbors // 4), []
    for k in (
        1 << power for power in range(20) if 2 << power <= max(far.distances.shape[1], FEWEST_NEIGHBORS)
    ):
        own = near if 2 * k <= near.distances.shape[1] else far
        steps.append(Step(k, float(np.median(own.distances[:, k - 1]) / radius), growth_dimension(own, k)))
    return steps


def local_extent(fine: Sample) -> tuple[float, float]:
    """The 10th and 90th percentiles of the local MLE. For one dimension throughout, their ratio is about 1.6."""
    distances = fine.neighbors(NEAR).distances[:, :NEAR]
    low, high = 1 / np.percentile(
        np.log(distances[:, -1:] / distances[:, :-1]).mean(axis=1).clip(1e-9), [90, 10]
    )
    return low, high
