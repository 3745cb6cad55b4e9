"""Run an estimator by name, and let no meaningless number out."""

from importlib import import_module
from types import ModuleType
from typing import Any

import numpy as np

from dimflow.core.arrays import FloatArray
from dimflow.core.errors import InputError
from dimflow.core.neighborhoods import Neighborhoods


def _module(name: str) -> ModuleType:
    return import_module(f"dimflow.estimators.{name}")


def local_dimensions(
    module: str, near: Neighborhoods, ks: list[int], threads: int | None = None
) -> FloatArray:
    """One row for each k, one column for each query. Infinite where all k neighbours are equally far."""
    if not hasattr(_module(module), "local"):
        raise InputError(
            "that estimator gives one figure for the whole set. For each point, use mle, mom, tle or mada."
        )
    near.require(max(ks))
    with np.errstate(divide="ignore", invalid="ignore"):
        local = _module(module).local(near, ks, threads)
    # Wide enough for the rounding of a grid, yet continuous data comes this close about once in 1e12.
    tolerances = np.minimum(1e-12 ** (1 / np.subtract(ks, 1)), 1e-5)[:, None]
    local[near.radii([1]) >= near.radii(ks) * (1 - tolerances)] = np.inf
    return local


def require_finite(name: str, k: int, values: FloatArray | float, local: FloatArray) -> None:
    if not np.all(np.isfinite(values) & (np.asarray(values) > 0)):
        raise InputError(
            f"{np.count_nonzero(~np.isfinite(local))} of {len(local)} points have all {k} nearest neighbours "
            f"equidistant, as on grids, with small counts, or far from all other points, so {name} is infinite. "
            "Use a larger k, or smooth or average the data first."
        )


def dimensions(
    module: str, name: str, near: Neighborhoods, ks: list[Any], threads: int | None = None
) -> list[float]:
    """One figure for each k, where `ks` is [None] for an estimator that has none."""
    if not hasattr(_module(module), "local"):
        return [_whole(module, name, near, k) for k in ks]
    pooled = []
    for k, local in zip(ks, local_dimensions(module, near, ks, threads), strict=True):
        with np.errstate(divide="ignore"):
            pooled.append(float(_module(module).pool(local)))
        require_finite(name, k, pooled[-1], local)
    return pooled


def _whole(module: str, name: str, near: Neighborhoods, k: int | None) -> float:
    near.require(k or 2)
    function = getattr(_module(module), name)
    value = float(function(near) if k is None else function(near, k))
    if not 0 < value < np.inf:
        raise InputError(
            f"{name} gives {value} on this data, which is no dimension. Choose another estimator."
        )
    return value
