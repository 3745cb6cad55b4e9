"""Find rows that repeat another, exactly or up to rounding."""

import numpy as np

from dimflow.core.arrays import FloatArray, IntArray, read_only
from dimflow.kernels.compiled import kernel
from dimflow.kernels.lanes import LANES, fill, largest, load_first, maximum, total, widen

SPACING_SAMPLE = 64
# Rows closer than this share of the data's usual spacing are one point, computed twice.
ROUNDING_SHARE = {"float32": 2e-5, "float64": 1e-9}


def first_occurrences(points: FloatArray) -> IntArray:
    """For each row, the first row that equals it: itself, unless it is a repeat."""
    points = read_only(points)
    keys, sizes = signatures(points, np.arange(len(points)))
    order = np.argsort(keys, kind="stable")
    negligible = ROUNDING_SHARE[points.dtype.name] * _spacing(points, keys, order)
    leaders = _group(points, order, keys, sizes, negligible, 2 * float(np.finfo(points.dtype).eps))
    first = np.arange(len(points))
    np.minimum.at(first, leaders, np.arange(len(points)))
    return first[leaders]


def distinct_rows(points: FloatArray) -> IntArray:
    return np.flatnonzero(first_occurrences(points) == np.arange(len(points)))


def signatures(points: FloatArray, rows: IntArray) -> tuple[FloatArray, FloatArray]:
    """Each row's position along one fixed, generic direction, and its largest magnitude.

    Rows that differ by at most t in every coordinate have positions at most t apart.
    """
    direction = np.random.default_rng(0).standard_normal(points.shape[1])
    return _project(read_only(points), rows.astype(np.int64, copy=False), direction / np.abs(direction).sum())


def _spacing(points: FloatArray, keys: FloatArray, order: IntArray) -> float:
    """The usual distance to the nearest other row in a small sample: the scale within clusters, not between them."""
    unlike = order[np.diff(keys[order], prepend=-np.inf) > 0]
    if len(unlike) < 2:
        return 0.0
    sample = points[unlike[np.linspace(0, len(unlike) - 1, min(len(unlike), SPACING_SAMPLE)).astype(int)]]
    nearest = [np.partition(np.abs(sample - row).max(axis=1), 1)[1] for row in sample]
    return float(np.quantile(nearest, 0.75))


@kernel()
def _project(points: FloatArray, rows: IntArray, direction: FloatArray) -> tuple[FloatArray, FloatArray]:
    # Not BLAS, which may round equal rows differently by their place in the matrix.
    keys, sizes, d = np.empty(len(rows)), np.empty(len(rows)), len(direction)
    for slot, row in enumerate(rows):
        key = size = fill(0.0)
        for column in range(0, d, LANES):
            values = widen(load_first(points, row * d + column, d - column))
            key = key + values * load_first(direction, column, d - column)
            size = maximum(size, maximum(values, 0 - values))
        keys[slot], sizes[slot] = total(key), largest(size)
    return keys, sizes


@kernel()
def _group(
    points: FloatArray,
    order: IntArray,
    keys: FloatArray,
    sizes: FloatArray,
    negligible: float,
    last_places: float,
) -> IntArray:
    """Walk the rows by key, comparing each with the few leaders whose keys are close enough.

    Two values are equal if their difference is negligible, or lies in the last places of their own size.
    """
    leaders = np.empty(len(order), np.int64)
    seen = np.empty(len(order), np.int64)
    count = 0
    for row in order:
        leaders[row] = row
        for slot in range(count - 1, -1, -1):
            other = seen[slot]
            if keys[row] - keys[other] > 2 * max(negligible, last_places * sizes[row]):
                break
            for column in range(points.shape[1]):
                value = points[row, column]
                if abs(value - points[other, column]) > max(negligible, last_places * abs(value)):
                    break
            else:
                leaders[row] = other
                break
        if leaders[row] == row:
            seen[count] = row
            count += 1
    return leaders
