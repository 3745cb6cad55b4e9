"""Fit the mixture to a set of points."""

from dataclasses import dataclass, replace
from typing import Any, Unpack

import numpy as np
import pandas as pd

from dimflow.analyses.covariates import relate_groups
from dimflow.analyses.hidalgo import model as models
from dimflow.analyses.hidalgo.chains import Chain, run_chains
from dimflow.analyses.hidalgo.diagnostics import effective_size, r_hat
from dimflow.analyses.hidalgo.settings import check_settings
from dimflow.analyses.hidalgo.start import affinities, search_labels
from dimflow.core.arrays import FloatArray, IntArray
from dimflow.core.errors import InputError
from dimflow.core.parallel import map_threaded
from dimflow.estimators.twonn import log_ratios
from dimflow.inputs import Sampling, as_sample
from dimflow.sampling.sample import Sample
from dimflow.search.distinct import first_occurrences

WIDE = 10
STARTS_PER_CHAIN = 4
MOST_CHOSEN = 8
FEWEST_POINTS = 10
MOST_UPDATES = 1e12
# Components count as different only if their dimensions differ by this factor.
DISTINCT = 1.12
# A chain whose mean log posterior is this many of the best chain's SDs below it is stuck, and is not pooled.
STUCK_BELOW = 3


@dataclass(frozen=True, eq=False)
class Hidalgo:
    """Components are in order of rising dimension. Per-point arrays have one row for each of `rows`."""

    # Rows of X: all of them, repeats included, unless a time series was thinned.
    rows: IntArray
    probabilities: FloatArray
    dimensions: FloatArray
    # Each component's size, 95% credible interval, R-hat and effective sample size.
    summary: pd.DataFrame
    # Each chain's mean log posterior, and whether it was pooled.
    chains: pd.DataFrame
    certainty: float
    in_time: bool
    # Of X.
    row_count: int

    @property
    def labels(self) -> IntArray:
        return self.probabilities.argmax(axis=1)

    @property
    def uncertain(self) -> np.ndarray:
        return self.probabilities.max(axis=1) < self.certainty

    @property
    def point_dimensions(self) -> FloatArray:
        return self.probabilities @ self.dimensions

    def relate(self, covariate: Any) -> pd.DataFrame:
        """How a covariate, with one value for each row of X, differs between the components."""
        values = np.asarray(covariate)
        if values.shape != (self.row_count,):
            raise InputError(
                f"the covariate has shape {values.shape}. Give one value for each row of the data."
            )
        groups = np.where(self.uncertain, -1, self.labels)
        return relate_groups(groups, values[self.rows], self.in_time)


def hidalgo(
    X: Any,
    components: int | None = None,
    *,
    q: int = 3,
    xi: float = 0.8,
    sweeps: int = 2000,
    burn_in: float = 0.5,
    thin: int = 5,
    chains: int = 4,
    certainty: float = 0.8,
    **sampling: Unpack[Sampling],
) -> Hidalgo:
    """Split the rows of X among manifolds of different dimension; their number is chosen if it is not given.

    `q` neighbours share a point's manifold, each with propensity `xi`. Each chain discards the `burn_in` share
    of its `sweeps` and keeps every `thin`-th. A point is uncertain if no label reaches `certainty`.
    """
    schedule = check_settings(components, q, xi, sweeps, burn_in, thin, chains)
    sample = as_sample(X, **sampling)
    n = len(sample.rows)
    if n < max(FEWEST_POINTS * (components or 1), WIDE + 1, q + 1):
        raise InputError(
            f"{n} distinct points are too few. It takes over {FEWEST_POINTS} for each component."
        )
    if n * sweeps * chains > MOST_UPDATES:
        raise InputError(
            f"points x sweeps x chains is over the limit of {MOST_UPDATES:.0e}. Lower one of them."
        )
    whole = sample if (sample.queries or n) >= n else replace(sample, queries=None, searched=None)
    near = whole.neighbors(max(q, WIDE))
    near.require(max(q, WIDE))
    around = np.searchsorted(near.rows, near.indices[:, : max(q, WIDE)])
    logs = np.log(near.distances[:, :WIDE], dtype=np.float64)
    model = models.build(log_ratios(near), around[:, :q], xi)
    wide = affinities(around[:, :WIDE], logs)
    random = sample.random("hidalgo")

    def best_starts(components: int, tries: int) -> list[IntArray]:
        found = map_threaded(
            lambda stream: search_labels(model, wide, components, stream), random.spawn(tries), sample.threads
        )
        return sorted(found, key=lambda labels: -models.log_posterior(model, model.graph, labels, components))

    if components is None:
        candidates = range(1, min(MOST_CHOSEN, n // FEWEST_POINTS) + 1)
        components = max(
            candidates,
            key=lambda size: _held_out_score(best_starts(size, 2 * STARTS_PER_CHAIN)[0], size, logs),
        )
    starts = best_starts(components, STARTS_PER_CHAIN * chains)[:chains]
    return _pooled(run_chains(model, starts, components, schedule, random, sample.threads), sample, certainty)


def _held_out_score(labels: IntArray, components: int, logs: FloatArray) -> float:
    """How well the labels predict the ratios of neighbours 2 to 5, which the model never saw, less a penalty.

    The posterior cannot choose: its neighbour term gains from cutting even one uniform manifold into five or six.
    """
    ranks = np.arange(2, 5)
    waits, sizes = np.diff(logs[:, 1:5], axis=1) @ ranks, np.bincount(labels, minlength=components)
    if sizes.min() < FEWEST_POINTS:
        return -np.inf
    dimensions = len(ranks) * sizes / np.maximum(np.bincount(labels, waits), 1e-12)
    if (np.diff(np.log(np.sort(dimensions))) < np.log(DISTINCT)).any():
        return -np.inf
    return len(ranks) * sizes @ np.log(dimensions) - 2 * components * np.log(len(labels))


def _pooled(chains: list[Chain], sample: Sample, certainty: float) -> Hidalgo:
    levels = np.array([chain.log_posterior.mean() for chain in chains])
    pooled = levels >= levels.max() - STUCK_BELOW * chains[levels.argmax()].log_posterior.std() - 1e-6
    draws = np.array([chain.dimensions for chain in chains])
    order = draws[pooled].mean(axis=(0, 1)).argsort()
    draws = draws[..., order]
    votes = np.array([chain.votes for chain in chains])[pooled].sum(axis=0)[:, order]

    rows, probabilities = sample.rows, votes / votes.sum(axis=1, keepdims=True)
    if sample.order == "independent" and not sample.precomputed:
        originals = first_occurrences(sample.points)
        rows = np.flatnonzero(np.isin(originals, [*sample.rows, *sample.gone]))
        # A row that screening left out keeps its place, with no component more probable than another.
        every = np.full((len(originals), len(order)), 1 / len(order))
        every[sample.rows] = probabilities
        probabilities = every[originals[rows]]
    dimensions = draws[pooled].mean(axis=(0, 1))
    low, high = np.quantile(draws[pooled], [0.025, 0.975], axis=(0, 1))
    certain = probabilities >= certainty
    summary = {
        "component": np.arange(len(order)),
        "id": dimensions,
        "credible_low": low,
        "credible_high": high,
        "points": np.bincount(probabilities.argmax(axis=1), minlength=len(order)),
        "certain_points": certain.sum(axis=0),
        "r_hat": [r_hat(component) for component in draws.transpose(2, 0, 1)],
        "effective_draws": [effective_size(component) for component in draws[pooled].transpose(2, 0, 1)],
    }
    by_chain = pd.DataFrame({"chain": np.arange(len(chains)), "log_posterior": levels, "pooled": pooled})
    return Hidalgo(
        rows,
        probabilities,
        dimensions,
        pd.DataFrame(summary),
        by_chain,
        certainty,
        sample.order != "independent",
        len(sample.points),
    )
