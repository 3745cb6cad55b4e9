"""Neighbours from a matrix of distances."""

import numpy as np

from dimflow.core.arrays import FloatArray, IntArray, slabs
from dimflow.core.errors import InputError

# Distances computed from dot products leave about this much, relatively, where there should be none.
ROUNDING = {"float32": 1e-3, "float64": 1e-7}
PROBES = 200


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


def _is_positive(gram: FloatArray, centred: bool) -> bool:
    """Whether some points have these products with one another."""
    if centred:
        gram = gram - gram.mean(axis=0) - gram.mean(axis=1)[:, None] + gram.mean()
    values = np.linalg.eigvalsh(gram)
    return bool(values[0] > -1e-5 * values[-1])


def squared_note(matrix: FloatArray, rows: IntArray) -> list[str]:
    """Squared distances halve every estimate. They are refused where that is certain, and named where it may be."""
    # Those about one point, where a squared distance breaks the triangle inequality first.
    probes = np.union1d(
        rows[np.argsort(matrix[rows[0], rows])[: PROBES // 2]], rows[:: -(-2 * len(rows) // PROBES)]
    )
    few = matrix[np.ix_(probes, probes)].astype(np.float64)
    if len(few) < 10 or few.max() > 1e100 or not _is_positive(-few, True) or _is_positive(-(few**2), True):
        return []
    remedy = "Give their square roots, or the points themselves with metric 'cosine' or 'euclidean'"
    if any((few > (row[:, None] + row) * 1.01 + 1e-4 * few.max()).any() for row in few):
        raise InputError(
            f"these are squared distances, as 1 - cosine is, and would halve the dimension. {remedy}."
        )
    if few.max() > 2 or not _is_positive(1 - few, False):
        return []
    return [
        f"if these are 1 - cosine or 1 - correlation, they are squared distances, and halve the dimension. {remedy}"
    ]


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
