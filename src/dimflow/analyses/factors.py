"""Cross-validated factor analysis: the dimension of the activity that units share (Williamson et al. 2016)."""

import warnings
from typing import Any, NamedTuple, Unpack

import numpy as np
import pandas as pd
from sklearn.decomposition import FactorAnalysis

from dimflow.analyses.shown import shown
from dimflow.core.arrays import FloatArray
from dimflow.core.errors import InputError
from dimflow.core.parallel import serial_blas
from dimflow.estimators.projective import components_holding
from dimflow.inputs import Sampling, as_sample, warn

FOLDS, MOST_UNITS = 4, 2000
# The search ends when so many numbers of factors in a row do no better.
PATIENCE = 3


@shown("factors")
class Factors(NamedTuple):
    summary: pd.DataFrame
    curve: pd.DataFrame


def _condensed(points: FloatArray) -> FloatArray:
    """Few rows with the same mean and covariance, which is all that the fit sees."""
    if len(points) <= 2 * points.shape[1]:
        return points
    root = np.linalg.qr(points - points.mean(axis=0), "r") * np.sqrt(points.shape[1] / len(points))
    return points.mean(axis=0) + np.vstack([root, -root])


def _fitted(points: FloatArray, factors: int) -> FactorAnalysis:
    with warnings.catch_warnings(action="ignore"):
        return FactorAnalysis(
            factors, svd_method="lapack" if points.shape[1] < 100 else "randomized", max_iter=300
        ).fit(points)


def factor_dimension(X: Any, *, trials: bool = False, **sampling: Unpack[Sampling]) -> Factors:
    """The number of `factors` that predicts held-out rows best, and how many hold 95% of the shared variance."""
    sample = as_sample(X, trials, **sampling)
    points, blocks = sample.coordinates.astype(np.float64), sample.blocks()
    if blocks.max() + 1 < 2 * FOLDS or not 3 <= points.shape[1] <= MOST_UNITS:
        raise InputError(
            f"factor analysis takes 3 to {MOST_UNITS:,} units and at least {2 * FOLDS} rows or trials. Leave it out."
        )
    folds = sample.random("factors").permutation(blocks.max() + 1)[blocks] % FOLDS
    varies = np.all([np.ptp(points[folds != fold], axis=0) > 0 for fold in range(FOLDS)], axis=0)
    if not varies.all():
        warn([f"{np.sum(~varies)} units are constant in some fold, and were left out of the factor analysis"])
    # The fit does not depend on the units' scales, but its start and its stopping rule do.
    spreads = points[:, varies].std(axis=0)
    points, scores = points[:, varies] / spreads, dict[int, float]()
    training = [_condensed(points[folds != fold]) for fold in range(FOLDS)]
    factors = 0
    with serial_blas():
        while (
            factors < min(points.shape[1], len(training[0]) // 2)
            and len(scores) - np.argmax([-np.inf, *scores.values()]) < PATIENCE
        ):
            held_out = [
                _fitted(own, factors).score_samples(points[folds == fold])
                for fold, own in enumerate(training)
            ]
            scores[factors] = float(np.concatenate(held_out).mean() - np.log(spreads).sum())
            factors += 1 + factors // 20
        best = max(scores, key=scores.__getitem__)
        loadings = _fitted(_condensed(points), best).components_
    shared = np.linalg.svd(loadings * spreads, compute_uv=False) ** 2
    summary = {"factors": best, "shared_dimension": best and components_holding(shared / shared.sum(), 0.95)}
    summary |= {
        "shared_variance": np.sum(loadings**2) / len(spreads),
        "units": len(spreads),
        "constant_units": np.sum(~varies),
        "n": len(points),
    }
    return Factors(
        pd.DataFrame([summary]),
        pd.DataFrame({"factors": list(scores), "log_likelihood": list(scores.values())}),
    )
