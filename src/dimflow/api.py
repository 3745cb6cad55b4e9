"""The Python interface."""

from collections.abc import Iterable
from numbers import Integral
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from dimflow.arrays import FloatArray, IntArray, as_points
from dimflow.errors import InputError
from dimflow.estimators import run
from dimflow.estimators.catalog import DEFAULT_ESTIMATORS, DEFAULT_K, checked_name
from dimflow.search import temporal as time_series
from dimflow.search.distinct import first_occurrences
from dimflow.search.exact import nearest
from dimflow.search.sample import search_rows, varying_rows
from dimflow.seeds import generator

if TYPE_CHECKING:
    import pandas as pd


def neighbors(X: ArrayLike, k: int, *, threads: int | None = None) -> tuple[FloatArray, IntArray]:
    """Exact Euclidean distances to, and indices of, each row's k nearest other rows: both n x k.

    A repeated row is its twin's neighbour, at distance 0.
    """
    return nearest(as_points(X), _count("k", k), threads=threads)


def estimate(
    X: ArrayLike,
    estimators: str | Iterable[str] = DEFAULT_ESTIMATORS,
    k: int | Iterable[int] = DEFAULT_K,
    *,
    temporal: Literal["none", "auto"] = "none",
    stride: int | None = None,
    queries: int | None = None,
    seed: int = 0,
    threads: int | None = None,
) -> "pd.DataFrame":
    """The intrinsic dimension of the rows of X: one table row for each estimator and k, from one search.

    Repeated rows count once; `n` is the number of points used and `duplicates` the number of repeats.
    With `temporal="auto"`, rows are consecutive times, and the table also gives the `theiler_window` and
    `stride` chosen. `queries` averages over that many points, drawn by `seed` and searched against all.
    """
    import pandas as pd

    ks = list(dict.fromkeys(_count("k", value) for value in _several("k", k)))
    names = dict.fromkeys(checked_name(str(name), ks) for name in _several("estimators", estimators))
    if temporal not in ("none", "auto"):
        raise InputError(f"temporal must be 'none' or 'auto', not {temporal!r}.")
    points = as_points(X)
    rows, times = varying_rows(points), np.arange(len(points))
    facts = {"duplicates": len(points) - len(rows)}
    window = time_series.theiler_window(points, times) if temporal == "auto" else 0
    if temporal == "auto" and stride is None:
        stride = time_series.least_stride(points, rows, times, window, threads)
    if stride is not None:
        rows = time_series.thin(rows, times, _count("stride", stride))
        facts |= {"stride": stride, "theiler_window": window}
    if queries is not None:
        facts["queries"] = min(_count("queries", queries), len(rows))
    near = search_rows(
        points, rows, max(ks), window=window, queries=queries, random=generator(seed), threads=threads
    )
    return pd.DataFrame(
        {"estimator": name, "k": size, "id": value, "n": len(rows), **facts}
        for name in names
        for size, value in zip(ks, run.dimensions(name, near, ks, threads), strict=True)
    )


def local_estimates(
    X: ArrayLike, estimator: str = "mle", k: int = 20, *, threads: int | None = None
) -> FloatArray:
    """The estimate at each row of X. Repeated rows share one value."""
    name, points = checked_name(estimator, [_count("k", k)]), as_points(X)
    rows = varying_rows(points)
    near = search_rows(points, rows, k, random=generator(0), threads=threads)
    [local] = run.local_dimensions(name, near, [k], threads)
    run.require_finite(name, k, local, local)
    return local[np.searchsorted(rows, first_occurrences(points))]


def _count(name: str, value: Any) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or value < 1:
        raise InputError(f"{name} must be a positive whole number, not {value!r}.")
    return int(value)


def _several(name: str, value: Any) -> list[Any]:
    values = [value] if isinstance(value, str) or not isinstance(value, Iterable) else list(value)
    if not values:
        raise InputError(f"{name} is empty. Give at least one.")
    return values
