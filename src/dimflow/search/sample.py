"""Search a chosen set of rows, and report the neighbours by their original row numbers."""

import numpy as np

from dimflow.arrays import FloatArray, IntArray
from dimflow.errors import InputError
from dimflow.neighborhoods import Neighborhoods
from dimflow.search.distinct import distinct_rows, signatures
from dimflow.search.exact import fewest_allowed, nearest
from dimflow.search.temporal import thin
from dimflow.seeds import subset


def varying_rows(points: FloatArray) -> IntArray:
    """The distinct rows of a matrix that is not constant."""
    rows = distinct_rows(points)
    if len(rows) == 1:
        raise InputError(
            f"the matrix is constant: all {len(points)} rows are the same point, which has no dimension. "
            "Check that the right data was loaded."
        )
    return rows


def choose_rows(
    distinct: IntArray,
    times: IntArray,
    stride: int,
    length: int | None,
    n: int | None,
    random: np.random.Generator,
) -> IntArray:
    """Thin, cut to the cohort's length, and draw n of what is left."""
    rows = thin(distinct, times, stride)[:length]
    if n is not None and n > len(rows):
        raise InputError(f"there are only {len(rows)} distinct points, and {n} are needed. Lower 'samples'.")
    return rows if n is None else rows[subset(len(rows), n, random)]


def search_rows(
    points: FloatArray,
    rows: IntArray,
    k_max: int,
    *,
    times: IntArray | None = None,
    window: int = 0,
    queries: int | None = None,
    random: np.random.Generator,
    threads: int | None = None,
) -> Neighborhoods:
    """Up to `k_max` neighbours, as many as the data allows. Estimators refuse a k beyond them."""
    kept = points if len(rows) == len(points) else points[rows]
    kept_times = rows if times is None else times[rows]
    asked = None
    if queries is not None and queries < len(rows):
        # Drawn by rank along a fixed direction, so that reordering the rows picks the same points.
        asked = np.sort(np.argsort(signatures(kept)[0])[subset(len(rows), queries, random)])
    k = max(1, min(k_max, fewest_allowed(kept_times, window)))
    distances, indices = nearest(kept, k, queries=asked, times=kept_times, window=window, threads=threads)
    if kept is not points:
        np.take(rows, indices, out=indices, mode="clip")
    return Neighborhoods(points, rows, rows if asked is None else rows[asked], distances, indices)
