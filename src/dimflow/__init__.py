"""Intrinsic dimension of point clouds and time series, from exact nearest neighbours."""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

# Each name is imported when it is first used, so that a workflow job loads its own stage and no more.
_HOMES = {
    "estimate": "api",
    "local_estimates": "api",
    "neighbors": "api",
    "twonn": "analyses.twonn",
    "scale_dependence": "analyses.scale",
    "correlation_dimension": "analyses.correlation",
    "pca_dimension": "analyses.pca",
    "hidalgo": "mixture.fit",
    "region_dimensions": "analyses.regions",
    "window_dimensions": "analyses.windows",
    "shuffle_null": "analyses.shuffle",
    "readout_dimension": "analyses.readout",
    "train_network": "preprocess.networks",
    "bin_spikes": "preprocess.populations",
    "null_estimates": "analyses.nulls",
    "sample_size_curve": "analyses.sample_size",
    "class_dimensions": "analyses.classes",
    "layer_dimensions": "analyses.layers",
    "interpolation_probability": "analyses.interpolation",
    "in_hull": "theory.hull",
    "hull_certificates": "theory.hull",
    "gaussian_hull_probability": "theory.gaussian_hull",
    "generalization_bound": "theory.bounds",
    "simplified_bound": "theory.bounds",
    "required_samples": "theory.bounds",
    "simulate_interpolation": "experiments.interpolation",
    "simulate_threshold": "experiments.threshold",
    "simulate_gaussian_hull": "experiments.gaussian_hull",
    "simulate_bound": "experiments.bound",
    "estimator_accuracy": "experiments.accuracy",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'dimflow' has no attribute {name!r}")
    return getattr(import_module(f"dimflow.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
