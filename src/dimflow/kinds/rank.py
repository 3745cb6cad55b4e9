"""The numerical rank of a matrix: what is left after referencing, interpolation or the removal of components."""

import numpy as np

from dimflow.core.arrays import FloatArray

MOST_ROWS, MOST_COLUMNS = 20_000, 600
# Eigenvalues of the correlations. A file's rounding leaves a lost component above zero, but far below the rest.
ROUNDING, SMALL, DROP = 1e-9, 1e-4, 15


def covariance_of(points: FloatArray) -> FloatArray:
    return np.atleast_2d(np.cov(points[:: -(-len(points) // MOST_ROWS)].T))


def null_space(covariance: FloatArray) -> FloatArray:
    """Columns of weights under which the features sum to nothing."""
    spreads = np.sqrt(np.where(covariance.diagonal() > 0, covariance.diagonal(), 1))
    values, axes = np.linalg.eigh(covariance / np.outer(spreads, spreads))
    lost = (values[:-1] < ROUNDING) | ((values[:-1] < SMALL) & (values[1:] > DROP * values[:-1]))
    return axes[:, : max(np.flatnonzero(lost), default=-1) + 1] / spreads[:, None]


def rank_of(points: FloatArray) -> dict[str, float]:
    """As a nuisance. With few rows, the rank says nothing of the features."""
    rows, columns = points.shape
    if columns > MOST_COLUMNS or rows < 2 * columns:
        return {}
    return {"rank": columns - null_space(covariance_of(points)).shape[1]}
