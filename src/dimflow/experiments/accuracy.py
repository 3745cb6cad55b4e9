"""Every estimator on manifolds of known dimension, with and without noise."""

import time
from collections.abc import Sequence
from itertools import product

import numpy as np
import pandas as pd

from dimflow.analyses.measure import cells, measure
from dimflow.core.errors import InputError, count
from dimflow.core.seeds import generator
from dimflow.estimators.catalog import ESTIMATORS
from dimflow.inputs import as_sample
from dimflow.simulate.manifolds import generate

MANIFOLDS = (("swiss_roll", 2), ("torus", 3), ("sphere", 5), ("cube", 10), ("gaussian", 20))
AMBIENT = 30


def estimator_accuracy(
    estimators: Sequence[str] | None = None,
    k: int = 20,
    *,
    n: int = 1000,
    noise: Sequence[float] = (0, 0.05),
    draws: int = 2,
    seed: int = 0,
) -> pd.DataFrame:
    """Each manifold lies in 30 coordinates. `noise` is the noise's RMS length, as a share of the manifold's."""
    wanted, rows = cells(estimators or list(ESTIMATORS), k), []
    for (shape, dimension), level, draw in product(MANIFOLDS, noise, range(count("draws", draws))):
        random = generator(seed, f"accuracy {shape} {draw}")
        points = generate(shape, count("n", n), dimension, AMBIENT, 0, random)
        points += level * np.sqrt(points.var(axis=0).mean()) * random.standard_normal(points.shape)
        for cell in wanted:
            started = time.perf_counter()
            try:
                [value] = measure(as_sample(points), [cell])
            except InputError:
                value = np.nan
            rows.append((cell[0], shape, dimension, level, value, time.perf_counter() - started))
    keys = ["estimator", "manifold", "dimension", "noise"]
    table = pd.DataFrame(rows, columns=[*keys, "id", "seconds"]).groupby(keys, sort=False, as_index=False)
    means = table.agg(
        id=("id", "mean"), refused=("id", lambda ids: ids.isna().sum()), seconds=("seconds", "min")
    )
    return means.assign(percent_error=100 * (means["id"] / means["dimension"] - 1), n=n)
