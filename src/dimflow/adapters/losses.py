"""Estimates that gradients flow through. The neighbours are found exactly, and held fixed."""

import torch

from dimflow.core.errors import InputError, count
from dimflow.estimators.twonn import PRIOR
from dimflow.inputs import as_sample


def _log_distances(X: torch.Tensor, k: int) -> torch.Tensor:
    """To the k nearest neighbours of each distinct row."""
    if not torch.is_tensor(X) or not X.is_floating_point():
        raise InputError("expected a tensor of floats. For anything else, use dimflow.estimate.")
    near = as_sample(X, screen=False).neighbors(k)
    near.require(k)
    X = X if X.dtype == torch.float64 else X.float()
    rows, others = (
        torch.tensor(own.astype(int), device=X.device) for own in (near.queries, near.indices[:, :k])
    )
    return torch.linalg.vector_norm(X[others] - X[rows, None], dim=2).log()


def differentiable_mle(X: torch.Tensor, k: int = 20) -> torch.Tensor:
    """`estimate(X, "mle", k, screen=False)`, as a scalar tensor."""
    logs = _log_distances(X, count("k", k, 2))
    return (1 / (logs[:, -1:] - logs[:, :-1]).mean(dim=1)).mean()


def differentiable_twonn(X: torch.Tensor) -> torch.Tensor:
    """`estimate(X, "twonn", screen=False)`, as a scalar tensor."""
    logs = _log_distances(X, 2)
    return (PRIOR[0] + len(logs)) / (PRIOR[1] + logs.diff().sum())
