"""The projective estimate: how much is lost by keeping only the leading principal components."""

from typing import Any, NamedTuple, Unpack

import numpy as np
import pandas as pd

from dimflow.analyses.shown import shown
from dimflow.core.errors import InputError
from dimflow.estimators.projective import components_holding, participation, variance_shares
from dimflow.inputs import Sampling, as_sample

CLEAR_GAP = 5
# A drop among axes that together hold almost nothing, such as a constant pixel's, is not the manifold's edge.
NEGLIGIBLE = 1e-3


@shown("pca")
class ProjectiveDimension(NamedTuple):
    summary: pd.DataFrame
    curve: pd.DataFrame


def pca_dimension(X: Any, *, variance: float = 0.95, **sampling: Unpack[Sampling]) -> ProjectiveDimension:
    """The loss curve, its largest gap, the components that hold `variance`, and the participation ratio."""
    if not 0 < variance <= 1:
        raise InputError(f"variance is a share, in (0, 1], not {variance}.")
    shares = variance_shares(as_sample(X, **sampling).coordinates)
    loss = np.append(np.cumsum(shares[::-1])[-2::-1], 0)
    floored = np.maximum(shares, 1e-14)
    ratios = np.append(floored[:-1] / floored[1:], 1)[: components_holding(shares, 1 - NEGLIGIBLE)]
    summary = {
        "gap": int(ratios.argmax()) + 1,
        "gap_ratio": ratios.max(),
        "clear_gap": ratios.max() >= CLEAR_GAP,
        "variance": variance,
        "components": components_holding(shares, variance),
        "participation_ratio": participation(shares),
    }
    curve = {"components": np.arange(1, len(shares) + 1), "variance_share": shares, "loss": loss}
    return ProjectiveDimension(pd.DataFrame([summary]), pd.DataFrame(curve))
