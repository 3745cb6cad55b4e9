"""How often a held-out point lies within the hull of the rest, along the leading principal components."""

from collections.abc import Iterable
from typing import Any, Unpack

import numpy as np
import pandas as pd

from dimflow.analyses.measure import cells, measure
from dimflow.core.errors import InputError, count
from dimflow.inputs import Sampling, as_sample
from dimflow.theory.hull import in_hull, share_inside


def interpolation_probability(
    X: Any,
    components: Iterable[int] = (1, 2, 3, 4, 6, 8, 12, 16, 24, 32),
    estimator: str = "mle",
    k: int = 20,
    *,
    held_out: int = 500,
    trials: bool = False,
    **sampling: Unpack[Sampling],
) -> pd.DataFrame:
    """The share inside with its 95% binomial interval, beside the data's dimension.

    The axes come from the remaining points alone. Series and trials are held out in whole blocks; their points
    are not independent, so the interval is then too narrow.
    """
    sample = as_sample(X, trials, **sampling)
    blocks, points = sample.blocks(), sample.coordinates.astype(np.float64)
    order = np.argsort(sample.random("held out").permutation(blocks.max() + 1)[blocks], kind="stable")
    tested = np.isin(blocks, blocks[order[: min(count("held_out", held_out), len(order) // 5)]])
    if not 0 < tested.sum() < len(points) - 1:
        raise InputError("there are too few points, or blocks of time, to hold any out. Use more data.")
    points -= points[~tested].mean(axis=0)
    _, spreads, axes = np.linalg.svd(points[~tested], full_matrices=False)
    rank, [dimension] = int((spreads > 1e-7 * spreads[0]).sum()), measure(sample, cells(estimator, k))
    rows = []
    for size in sorted({min(count("components", size), rank) for size in components}):
        along = points @ axes[:size].T
        inside = in_hull(along[~tested], along[tested], threads=sample.threads)
        rows.append({"components": size, "n": int((~tested).sum()), **share_inside(inside), "id": dimension})
    return pd.DataFrame(rows)
