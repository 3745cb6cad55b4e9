"""Intrinsic dimension of point clouds and time series, from exact nearest neighbours."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from dimflow.api import estimate, local_estimates, neighbors

__all__ = ["estimate", "local_estimates", "neighbors"]


def __getattr__(name: str) -> Any:
    # Deferred, so that a workflow job imports its own stage and no more.
    if name not in __all__:
        raise AttributeError(f"module 'dimflow' has no attribute {name!r}")
    from importlib import import_module

    return getattr(import_module("dimflow.api"), name)


def __dir__() -> list[str]:
    return __all__
