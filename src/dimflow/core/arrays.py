"""Array types, and the check that every matrix of points passes."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from dimflow.core.errors import InputError

FloatArray = NDArray[np.floating[Any]]
IntArray = NDArray[np.integer[Any]]
ImageArray = NDArray[np.uint8]

SLAB_VALUES = 2**20
MOST_VALUES = 4_000_000_000
# Trials and unbroken stretches start this far apart in time: beyond any Theiler window.
GAP = 3 * 2**24
# A Theiler window that bars a whole trial or text.
APART = 10**7


def runs(count: int, size: int) -> list[slice]:
    return [slice(start, min(start + size, count)) for start in range(0, count, size)]


def slabs(rows: int, columns: int) -> list[slice]:
    """Runs of rows small enough that temporary copies of them cost little memory."""
    return runs(rows, max(1, SLAB_VALUES // columns))


def window_bounds(times: IntArray, window: int) -> tuple[IntArray, IntArray]:
    """For each of the rising times, the start and stop of the run of those that are within `window` of it."""
    return np.searchsorted(times, times - window), np.searchsorted(times, times + window, "right")


def clock(times: IntArray, onsets: list[float] | None, rate: float) -> FloatArray:
    """Each row's time in seconds, from the onset of each unbroken stretch. Without those, the stretches are joined."""
    if not onsets:
        return np.arange(len(times)) / rate
    starts = np.diff(times, prepend=times[0] - 2) > 1
    stretch = np.cumsum(starts) - 1
    return np.asarray(onsets)[stretch] + (times - times[starts][stretch]) / rate


def spans_of_rows(rows: IntArray) -> list[list[int]]:
    """The start and stop of each run of consecutive rows."""
    return [
        [int(run[0]), int(run[-1]) + 1]
        for run in np.split(rows, np.flatnonzero(np.diff(rows) > 1) + 1)
        if len(run)
    ]


def rows_of_spans(spans: list[list[int]]) -> IntArray:
    return np.concatenate([np.arange(0), *(np.arange(*span) for span in spans)])


def read_only(array: NDArray[Any]) -> NDArray[Any]:
    """A C-ordered, read-only view. Numba would otherwise compile again for memory-mapped input."""
    view = np.ascontiguousarray(array).view()
    view.flags.writeable = False
    return view


def unit_scale(sizes: Any, dtype: np.dtype) -> Any:
    """The power of two that brings each size just under 1, if the type can hold it. It scales without rounding."""
    return np.ldexp(1.0, np.minimum(-np.frexp(sizes)[1], np.finfo(dtype).maxexp - 1))


def require_within_limit(values: float, what: str, remedy: str) -> None:
    if values > MOST_VALUES:
        raise InputError(f"{what} has {values:,.0f} values, over the limit of {MOST_VALUES:,}. {remedy}")


def as_points(data: ArrayLike) -> FloatArray:
    """A finite float32 or float64 matrix with one point a row. Copies only where it must."""
    if np.ma.is_masked(data):
        raise InputError("the matrix has masked values. Drop or fill those rows first.")
    matrix = np.asarray(data)
    if matrix.ndim != 2 or 0 in matrix.shape:
        raise InputError(
            f"expected a matrix of samples x features, but got shape {matrix.shape}. "
            "Reshape it to one row for each sample."
        )
    require_within_limit(matrix.size, "the matrix", "Use a subset of its rows.")
    if matrix.dtype.kind not in "biufO":
        raise InputError(f"the values are {matrix.dtype}, not real numbers. Pass numeric columns only.")
    try:
        points = matrix.astype(
            np.float32 if np.can_cast(matrix.dtype, np.float32) else np.float64, copy=False
        )
    except (TypeError, ValueError):
        raise InputError("some values are not numbers. Pass numeric columns only.") from None
    for slab in slabs(*points.shape):
        finite = np.isfinite(points[slab])
        if not finite.all():
            row, column = np.argwhere(~finite)[0]
            raise InputError(
                f"there are NaN or infinite values, the first at row {slab.start + row}, column {column} "
                "(counting from 0). Drop or fill those rows first."
            )
    return read_only(points)


def unit_rows(points: FloatArray) -> FloatArray:
    """Cosine as a metric. 1 - cos is a squared distance, and estimating on it would halve the dimension."""
    with np.errstate(over="ignore"):
        lengths = np.sqrt(np.einsum("ij,ij->i", points, points, dtype=np.float64))
    # Where the squares overflow or underflow.
    extreme = (lengths > 1e150) | (lengths < 1e-150)
    lengths[extreme] = np.hypot.reduce(points[extreme], axis=1, dtype=np.float64, initial=0)
    if not lengths.all():
        raise InputError(
            f"row {lengths.argmin()} is all zeros, so it has no cosine. Drop it, or use metric 'euclidean'."
        )
    return read_only(np.divide(points, lengths[:, None], out=np.empty_like(points), casting="same_kind"))
