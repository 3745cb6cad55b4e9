"""Sampling error, from disjoint halves. A bootstrap would repeat points, which no neighbour estimator can take."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np

from dimflow.analyses.measure import Cell, cells, measure, refuse_endless
from dimflow.core.arrays import FloatArray
from dimflow.core.errors import InputError, located
from dimflow.sampling.sample import Sample
from dimflow.search.exact import MOST_NEIGHBORS
from dimflow.search.within import reach_for

if TYPE_CHECKING:
    import pandas as pd

SPLITS = 12
FEWEST_BLOCKS = 8
# An estimate that still gains this much when n doubles has not reached the dimension.
STILL_RISING = 0.03


def half_widths(sample: Sample, wanted: list[Cell]) -> tuple[FloatArray, FloatArray]:
    """Half the width of each 95% interval, and each estimate's mean over the halves.

    Two halves differ with four times the variance of the whole. Time series are split by blocks, trials by trial.
    """
    from scipy.special import stdtrit

    refuse_endless(sample, SPLITS / 2)
    blocks, random = sample.blocks(), sample.random("intervals")
    if (total := blocks.max() + 1) < FEWEST_BLOCKS:
        raise InputError(
            f"an interval takes {FEWEST_BLOCKS} independent blocks or trials, not {total}. Use more data."
        )
    splits, k = (
        [(random.permutation(total) % 2 == 0)[blocks] for _ in range(SPLITS)],
        max(k or 2 for _, k in wanted),
    )
    if len(sample.rows) * reach_for(k, 0.5) <= MOST_NEIGHBORS / 5:
        sample = sample.for_subsets(reach_for(k, 0.5)).deepened(splits, k)
    with located("an interval splits the data in two, and in one half"):
        halves = [
            [measure(sample.with_rows(sample.rows[side]), wanted) for side in (first, ~first)]
            for first in splits
        ]
    a, b = np.transpose(halves, (1, 0, 2))
    # With few blocks, the splits repeat one another's information.
    freedom = 1 / (1 / SPLITS + 1 / (total - 1))
    return stdtrit(freedom, 0.975) * np.sqrt(np.mean((a - b) ** 2, axis=0) / 4), np.mean([a, b], axis=(0, 1))


def intervals(sample: Sample, estimators: Iterable[str], k: int) -> "pd.DataFrame":
    import pandas as pd

    wanted = cells(estimators, k)
    values, (reaches, at_half) = measure(sample, wanted), half_widths(sample, wanted)
    return pd.DataFrame(wanted, columns=["estimator", "k"]).assign(
        id=values,
        ci_low=np.maximum(values - reaches, 0),
        ci_high=values + reaches,
        n=len(sample.rows),
        id_at_half_n=at_half,
        lower_bound=values - at_half > np.maximum(STILL_RISING * at_half, reaches / 2),
    )
