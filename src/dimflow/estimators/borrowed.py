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
from dimflow.search.exact import nearest

# It builds an n x n matrix.
MOST_POINTS = {"FisherS": 30_000}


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
    """It takes no precomputed neighbours, so its search is swapped for one that knows the Theiler window."""
    points = _points(near, estimator)

    def search(X: FloatArray, k: int, n_jobs: int = 1) -> tuple[FloatArray, IntArray]:
        if len(near.queries) < len(near.rows) or near.distances.shape[1] < k:
            return nearest(X, k, times=near.times[near.rows], window=near.window)
        return near.distances[:, :k].astype(np.float64) / _unit(near), np.searchsorted(
            near.rows, near.indices[:, :k]
        )

    with patch.object(sys.modules[type(estimator).__module__], "get_nn", search):
        return estimator.fit(points).dimension_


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


def mind_ml(near: Neighborhoods, k: int) -> float:
    # The library's default would cap the estimate at 10 without a word.
    return _fit_on_our_search(library.MiND_ML(k=k, D=near.points.shape[1]), near)
