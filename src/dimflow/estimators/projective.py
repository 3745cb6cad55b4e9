"""Linear estimates, from the variance along each principal axis. They bound a curved manifold's from above."""

from typing import Any

import numpy as np

from dimflow.core.arrays import FloatArray
from dimflow.core.errors import InputError
from dimflow.core.neighborhoods import Neighborhoods


def variance_shares(points: FloatArray) -> FloatArray:
    """Largest first."""
    centred = points - points.mean(axis=0, dtype=np.float64)
    centred /= np.abs(centred).max()
    small = centred.T @ centred if len(centred) > centred.shape[1] else centred @ centred.T
    variances = np.maximum(np.linalg.eigvalsh(small)[::-1][: len(points) - 1], 0)
    return variances / variances.sum()


def components_holding(shares: FloatArray, variance: float) -> int:
    return int(np.searchsorted(np.cumsum(shares), variance - 1e-12)) + 1


def participation(shares: FloatArray) -> float:
    return float(1 / (shares @ shares))


def pca(near: Neighborhoods) -> float:
    return components_holding(variance_shares(near.coordinates()), 0.95)


def participation_ratio(near: Neighborhoods) -> float:
    return participation(variance_shares(near.coordinates()))


def _unbiased_terms(near: Neighborhoods) -> tuple[FloatArray, FloatArray]:
    """Chun et al.'s (2025) numerator and denominator: of all columns together, and summed over single columns."""
    centred = near.coordinates()
    centred -= centred.mean(axis=0)
    centred /= np.abs(centred).max()
    n, squares = len(centred), centred**2
    small = (centred.T @ centred if n > centred.shape[1] else centred @ centred.T) / (n - 1)
    own = squares.sum(axis=0) / (n - 1)

    def terms(of_square: Any, trace_squared: Any, fourth: Any) -> FloatArray:
        weights = np.array([[2, n * n - 3 * n + 1], [(n - 1) * (n - 2), 1]], float)
        return weights @ [of_square, trace_squared] - n * fourth / (n - 1)

    together = terms(np.sum(small**2), own.sum() ** 2, np.sum(squares.sum(axis=1) ** 2))
    return together, terms(own @ own, own @ own, np.sum(squares**2))


def participation_ratio_rows(near: Neighborhoods) -> float:
    return np.divide(*_unbiased_terms(near)[0])


def participation_ratio_corrected(near: Neighborhoods) -> float:
    above, below = np.subtract(*_unbiased_terms(near))
    if below <= 0:
        raise InputError(
            "the columns share no variance, so the corrected participation ratio is infinite. Use"
            " participation_ratio_rows."
        )
    return above / below
