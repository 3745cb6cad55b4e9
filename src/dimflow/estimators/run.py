"""Run an estimator by name, and let no meaningless number out."""

from importlib import import_module
from types import ModuleType

import numpy as np

from dimflow.arrays import FloatArray
from dimflow.errors import InputError
from dimflow.neighborhoods import Neighborhoods


def _module(name: str) -> ModuleType:
    return import_module(f"dimflow.estimators.{name}")


def require_neighbors(near: Neighborhoods, k: int) -> None:
    available = near.distances.shape[1]
    if k > available:
        raise InputError(
            f"{len(near.rows)} distinct points give each at most {available} usable neighbours, "
            f"too few for k = {k}. Use k of at most {available}, or more data."
        )


def local_dimensions(name: str, near: Neighborhoods, ks: list[int], threads: int | None = None) -> FloatArray:
    """One row for each k, one column for each query. Infinite where all k neighbours are equally far."""
    require_neighbors(near, max(ks))
    with np.errstate(divide="ignore", invalid="ignore"):
        local = _module(name).local(near, ks, threads)
    for row, k in zip(local, ks, strict=True):
        # Wide enough for the rounding of a grid, yet continuous data comes this close about once in 1e12.
        tolerance = min(1e-12 ** (1 / (k - 1)), 1e-5)
        row[near.distances[:, 0] >= near.distances[:, k - 1] * (1 - tolerance)] = np.inf
    return local


def require_finite(name: str, k: int, values: FloatArray | float, local: FloatArray) -> None:
    if not np.all(np.isfinite(values) & (np.asarray(values) > 0)):
        raise InputError(
            f"{np.count_nonzero(~np.isfinite(local))} of {len(local)} points have all {k} nearest neighbours "
            f"equidistant, as grids and small counts do, so {name} is infinite. "
            "Use a larger k, or smooth or average the data first."
        )


def dimensions(name: str, near: Neighborhoods, ks: list[int], threads: int | None = None) -> list[float]:
    pooled = []
    for k, local in zip(ks, local_dimensions(name, near, ks, threads), strict=True):
        with np.errstate(divide="ignore"):
            pooled.append(float(_module(name).pool(local)))
        require_finite(name, k, pooled[-1], local)
    return pooled
