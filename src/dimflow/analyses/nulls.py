"""Whether the data is lower-dimensional than Gaussians that share its linear structure."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any, Unpack

import numpy as np
import pandas as pd
from scipy import fft
from scipy.special import stdtrit

from dimflow.analyses.measure import cells, measure, refuse_endless
from dimflow.analyses.shown import Figured
from dimflow.core.arrays import FloatArray
from dimflow.core.errors import count
from dimflow.inputs import Sampling, as_sample
from dimflow.sampling.sample import Sample
from dimflow.sampling.temporal import unbroken


def gaussians(sample: Sample, random: np.random.Generator) -> Iterator[Sample]:
    """Independent points with the data's covariance, as many as the data has."""
    centred = sample.coordinates - sample.coordinates.mean(axis=0, dtype=np.float64)
    # A rotation changes no distance, so the principal axes themselves are not needed.
    spreads = np.linalg.svd(centred, compute_uv=False)
    spreads = (spreads[spreads > 1e-7 * spreads[0]] / spreads[0]).astype(np.float32)
    rows = np.arange(len(centred))
    while True:
        points = random.standard_normal((len(rows), len(spreads)), np.float32) * spreads
        yield replace(
            sample, points=points, rows=rows, times=rows, order="independent", window=0, searched=None
        )


def phase_randomised(piece: FloatArray, random: np.random.Generator) -> FloatArray:
    """One random phase for each frequency, shared by all channels, which keeps every spectrum and cross-spectrum."""
    spectrum = fft.rfft(piece, axis=0)
    turns = np.exp(2j * np.pi * random.random(len(spectrum)))
    # The mean, and the Nyquist term of an even length, must stay real.
    turns[[0, -1] if len(piece) % 2 == 0 else 0] = 1
    spectrum *= turns[:, None]
    return fft.irfft(spectrum, len(piece), axis=0)


def surrogates(sample: Sample, random: np.random.Generator) -> Iterator[Sample]:
    pieces = unbroken(sample.patched, sample.times)
    while True:
        yield sample.with_points(np.concatenate([phase_randomised(piece, random) for piece in pieces]))


def null_estimates(
    X: Any,
    estimators: str | Iterable[str] = "mle",
    k: int = 20,
    *,
    draws: int = 5,
    trials: bool = False,
    **sampling: Unpack[Sampling],
) -> pd.DataFrame:
    """Each estimate beside a covariance-matched Gaussian and, for a time series, phase-randomised surrogates.

    `verdict` is 'lower' or 'higher' where the data falls outside the 95% prediction interval of the null's draws.
    """
    sample, wanted = as_sample(X, trials, **sampling), cells(estimators, k)
    refuse_endless(sample, 2 * count("draws", draws, 3))
    values, random = measure(sample, wanted), sample.random("nulls")
    nulls = {"gaussian": gaussians(sample, random)}
    # Single bins, and windows of sound, have no spectrum to keep.
    if sample.order != "independent" and len(sample.points) >= 4 * (sample.segments[-1] + 1):
        nulls["phase_randomised"] = surrogates(sample, random)
    tables = []
    for name, stream in nulls.items():
        null = np.array([measure(next(stream), wanted) for _ in range(draws)])
        mean = null.mean(axis=0)
        reach = stdtrit(draws - 1, 0.975) * null.std(axis=0, ddof=1) * np.sqrt(1 + 1 / draws)
        verdicts = np.select([values < mean - reach, values > mean + reach], ["lower", "higher"], "same")
        table = pd.DataFrame(wanted, columns=["estimator", "k"]).assign(
            null=name, n=len(sample.rows), id=values, null_id=mean
        )
        tables.append(
            table.assign(null_low=mean - reach, null_high=mean + reach, ratio=values / mean, verdict=verdicts)
        )
    return Figured.of(pd.concat(tables, ignore_index=True), "nulls")
