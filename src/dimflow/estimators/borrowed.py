"""Estimators that scikit-dimension computes."""

import io
import sys
import warnings
from contextlib import redirect_stdout
from typing import Any
from unittest.mock import patch

import numpy as np
from skdim import id as library

from dimflow.core.arrays import FloatArray, IntArray
from dimflow.core.errors import InputError
from dimflow.core.neighborhoods import Neighborhoods
from dimflow.estimators.mle import local as local_mle
from dimflow.search.exact import nearest

# These build n x n matrices, or loop over points in Python once for each candidate dimension.
MOST_POINTS = {"PH": 3_000, "DANCo": 10_000, "FisherS": 30_000}


def _points(near: Neighborhoods, estimator: Any) -> FloatArray:
    """Centred and in units of their own size, since the library's thresholds are absolute."""
    name, n = type(estimator).__name__, len(near.rows)
    if n > MOST_POINTS.get(name, n):
        raise InputError(
            f"{name} takes at most {MOST_POINTS[name]:,} points, and there are {n:,}. Set 'samples'."
        )
    points = near.coordinates()
    if points.shape[1] < 2:
        raise InputError(f"{name} needs at least two features. Choose another estimator.")
    points -= points.mean(axis=0)
    return points / _unit(near)


def _unit(near: Neighborhoods) -> float:
    return float(np.median(near.distances[:, 0]))


def _fit(estimator: Any, near: Neighborhoods) -> float:
    return estimator.fit(_points(near, estimator)).dimension_


def _fit_on_our_search(estimator: Any, near: Neighborhoods) -> float:
    """These take no precomputed neighbours, so their search is swapped for one that knows the Theiler window."""
    points = _points(near, estimator)

    def search(X: FloatArray, k: int, n_jobs: int = 1) -> tuple[FloatArray, IntArray]:
        if not np.array_equal(X, points):
            return nearest(X, k)
        if len(near.queries) < len(near.rows) or near.distances.shape[1] < k:
            return nearest(X, k, times=near.times[near.rows], window=near.window)
        return near.distances[:, :k].astype(np.float64) / _unit(near), np.searchsorted(
            near.rows, near.indices[:, :k]
        )

    with patch.object(sys.modules[type(estimator).__module__], "get_nn", search):
        return estimator.fit(points).dimension_


def _without_window(name: str, near: Neighborhoods) -> Neighborhoods:
    if near.window:
        raise InputError(
            f"{name} cannot leave out neighbours in time. Choose another estimator, or set temporal to none."
        )
    return near


def lpca(near: Neighborhoods) -> float:
    return _fit(library.lPCA(), near)


def fishers(near: Neighborhoods) -> float:
    with warnings.catch_warnings(action="ignore"), redirect_stdout(io.StringIO()):
        try:
            value = _fit(library.FisherS(), near)
        except IndexError:
            value = np.nan
    if np.isnan(value):
        raise InputError(
            f"{len(near.rows)} points are too few for fishers to resolve so high a dimension: each can be separated"
            " from all the others. Use more points, or another estimator."
        )
    return value


def ph(near: Neighborhoods) -> float:
    return _fit(library.PH(nsteps=10, subsamples=5, random_state=0), _without_window("PH", near))


def ess(near: Neighborhoods, k: int) -> float:
    estimator = library.ESS(random_state=0)
    points, around = _points(near, estimator), np.searchsorted(near.rows, near.indices[:, :k])
    return float(np.mean([estimator.fit_once(points[neighbors]).dimension_ for neighbors in around]))


def mind_ml(near: Neighborhoods, k: int) -> float:
    # The library's default would cap the estimate at 10 without a word.
    return _fit_on_our_search(library.MiND_ML(k=k, D=near.points.shape[1]), near)


def danco(near: Neighborhoods, k: int) -> float:
    # It simulates a data set for each candidate dimension, so those far above the MLE are left out.
    largest = min(near.points.shape[1], 10 + 3 * int(np.median(local_mle(near, [k], None))))
    return _fit_on_our_search(library.DANCo(k=k, D=largest, random_state=0), near)
