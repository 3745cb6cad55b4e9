"""The shuffled-neuron null: what the estimate would be if the units shared nothing."""

from typing import Any, Unpack

import numpy as np
import pandas as pd

from dimflow.analyses.measure import cells, measure, refuse_endless
from dimflow.analyses.shown import Figured
from dimflow.core.arrays import FloatArray
from dimflow.core.errors import InputError, count
from dimflow.inputs import Sampling, as_sample
from dimflow.sampling.sample import Sample
from dimflow.sampling.temporal import unbroken

LEAST_NULL_SHARE = 1 / 3
LEAST_PRIVATE_SHARE = 1 / 2


def is_noise_dominated(sample: Sample, k: int, value: float, null: float) -> bool:
    """Whether the estimate nears the null's, and the units' private noise alone would span a neighbourhood.

    The first alone would also flag a clean signal with many dimensions for its number of units.
    """
    if value <= LEAST_NULL_SHARE * null:
        return False
    points = sample.coordinates[:, np.ptp(sample.coordinates, axis=0) > 0].astype(np.float64)
    n, units = points.shape
    if n <= 2 * units:
        return True
    # What is left of each unit after regressing it on all the others.
    precision = np.linalg.inv(np.atleast_2d(np.corrcoef(points.T)) + 1e-9 * np.eye(units))
    private = (points.var(axis=0) / precision.diagonal()).sum() * n / (n - units)
    return bool(
        2 * private > LEAST_PRIVATE_SHARE * np.median(sample.neighbors(k).distances[:, :k][:, -1]) ** 2
    )


def shuffled(sample: Sample, random: np.random.Generator) -> FloatArray:
    """Each unit keeps its own values and autocorrelation, and loses its timing against the others."""
    sample.require_coordinates()
    points = np.array(sample.patched)
    if sample.order == "independent":
        points[sample.rows] = random.permuted(points[sample.rows], axis=0)
        return points
    pieces = unbroken(np.arange(len(points)), sample.times)
    starts, lengths = np.array([(piece[0], len(piece)) for piece in pieces]).T
    for unit in points.T:
        # Trials change places, and each is also turned in time, so that the mean response is broken up too.
        order = random.permutation(len(pieces))
        size = np.repeat(lengths[order], lengths[order])
        within = np.arange(len(unit)) - np.repeat(np.cumsum(lengths[order]) - lengths[order], lengths[order])
        turn = np.repeat(random.integers(lengths[order]), lengths[order])
        unit[:] = unit[np.repeat(starts[order], lengths[order]) + (within + turn) % size]
    return points


def shuffle_null(
    X: Any,
    estimator: str = "mle",
    k: int = 20,
    *,
    draws: int = 5,
    units: int | None = None,
    trials: bool = False,
    **sampling: Unpack[Sampling],
) -> pd.DataFrame:
    """The estimate beside that of the same units shuffled apart. `units` first draws that many of them."""
    sample, wanted = as_sample(X, trials, **sampling), cells(estimator, k)
    refuse_endless(sample, count("draws", draws, 2))
    random = sample.random("shuffle")
    if units is not None:
        if count("units", units) > sample.points.shape[1]:
            raise InputError(f"there are only {sample.points.shape[1]} units. Lower 'units'.")
        sample = sample.with_points(
            np.ascontiguousarray(sample.points[:, random.permutation(sample.points.shape[1])[:units]])
        )
    [value] = measure(sample, wanted)
    null = np.array([measure(sample.with_points(shuffled(sample, random)), wanted)[0] for _ in range(draws)])
    row = {
        "units": sample.points.shape[1],
        "n": len(sample.rows),
        "id": value,
        "shuffled": null.mean(),
        "shuffled_sd": null.std(ddof=1),
    }
    return Figured.of(
        pd.DataFrame(
            [
                row
                | {
                    "ratio": value / null.mean(),
                    "noise_dominated": is_noise_dominated(sample, k, value, null.mean()),
                }
            ]
        ),
        "shuffle",
    )
