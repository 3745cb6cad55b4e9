"""Neighbours from a matrix of distances."""

import numpy as np

from dimflow.arrays import FloatArray, IntArray, slabs
from dimflow.errors import InputError

# Distances computed from dot products leave about this much, relatively, where there should be none.
ROUNDING = {"float32": 1e-3, "float64": 1e-7}


def check_distances(matrix: FloatArray) -> None:
    if matrix.shape[0] != matrix.shape[1]:
        raise InputError(
            f"a distance matrix is square, but this is {matrix.shape}. Remove metric 'precomputed'."
        )
    slack = ROUNDING[matrix.dtype.name] * matrix.max()
    lopsided = any(np.abs(matrix[slab] - matrix[:, slab].T).max() > slack for slab in slabs(*matrix.shape))
    if lopsided or matrix.min() < -slack or matrix.diagonal().max() > slack:
        raise InputError(
            "a distance matrix is symmetric and non-negative with a zero diagonal, and this is not. "
            "Convert similarities to distances first."
        )


def distinct_by_distance(matrix: FloatArray) -> IntArray:
    check_distances(matrix)
    probes = matrix[:: max(1, len(matrix) // 64)]
    tolerance = ROUNDING[matrix.dtype.name] * np.median(np.quantile(probes, 0.02, axis=1, method="higher"))
    rows = np.arange(len(matrix))
    return np.concatenate(
        [
            rows[slab][~((matrix[slab] <= tolerance) & (rows < rows[slab, None])).any(axis=1)]
            for slab in slabs(*matrix.shape)
        ]
    )


def nearest_in_matrix(
    matrix: FloatArray, rows: IntArray, k: int, queries: IntArray | None, times: IntArray, window: int
) -> tuple[FloatArray, IntArray]:
    """`queries` and `times` go with `rows`; the indices returned are the matrix's own."""
    queries = np.arange(len(rows)) if queries is None else queries
    distances, indices = np.empty((len(queries), k)), np.empty((len(queries), k), np.int64)
    for slab in slabs(len(queries), len(rows)):
        block = matrix[np.ix_(rows[queries[slab]], rows)]
        block[np.abs(times[queries[slab], None] - times) <= window] = np.inf
        found = np.argpartition(block, k - 1, axis=1)[:, :k]
        found = np.take_along_axis(found, np.take_along_axis(block, found, 1).argsort(axis=1), 1)
        distances[slab], indices[slab] = np.take_along_axis(block, found, 1), rows[found]
    return distances, indices
