"""Run chains side by side, and pool their draws under one set of labels."""

from typing import NamedTuple

import numpy as np
from scipy.optimize import linear_sum_assignment

from dimflow.analyses.hidalgo.gibbs import sweep
from dimflow.analyses.hidalgo.model import Model, log_posterior
from dimflow.core.arrays import FloatArray, IntArray
from dimflow.core.parallel import map_threaded


class Chain(NamedTuple):
    # How often each point had each label.
    votes: IntArray
    # Draws x components, and one for each draw.
    dimensions: FloatArray
    log_posterior: FloatArray


def matching(labels: IntArray, reference: IntArray, components: int) -> IntArray:
    """For each label, the reference's name for it: the renaming under which most points agree."""
    overlap = np.bincount(labels * components + reference, minlength=components**2).reshape(components, -1)
    return linear_sum_assignment(overlap, maximize=True)[1]


def run_chains(
    model: Model,
    starts: list[IntArray],
    components: int,
    schedule: tuple[int, int, int],
    random: np.random.Generator,
    threads: int | None,
) -> list[Chain]:
    """`schedule` is burn-in, draws and thinning. Labels can switch, so each draw is matched to the first start."""
    burn_in, draws, thin = schedule
    points = np.arange(len(starts[0]))

    def run(task: tuple[IntArray, np.random.Generator]) -> Chain:
        labels, dimensions = task[0].copy(), np.empty(components)
        chain = Chain(
            np.zeros((len(labels), components), np.int32), np.empty((draws, components)), np.empty(draws)
        )
        sweep(model, labels, dimensions, burn_in, task[1])
        for draw in range(draws):
            sweep(model, labels, dimensions, thin, task[1])
            names = matching(labels, starts[0], components)
            chain.votes[points, names[labels]] += 1
            chain.dimensions[draw, names] = dimensions
            chain.log_posterior[draw] = log_posterior(model, model.graph, labels, components)
        return chain

    return map_threaded(run, zip(starts, random.spawn(len(starts)), strict=True), threads)
