"""The correlation dimension with the range of radii over which it holds."""

from typing import Any, NamedTuple, Unpack

import pandas as pd

from dimflow.analyses.shown import shown
from dimflow.estimators.correlation import scaling
from dimflow.inputs import Sampling, as_sample


@shown("correlation")
class CorrelationDimension(NamedTuple):
    # `power_law` is False where no range of radii has a steady slope; `id` is then the steadiest slope.
    summary: pd.DataFrame
    curve: pd.DataFrame


def correlation_dimension(X: Any, **sampling: Unpack[Sampling]) -> CorrelationDimension:
    """The slope of log(share of pairs within r) against log r, over the longest range where it is steady."""
    found = scaling(as_sample(X, **sampling).neighbors(1))
    low, *_, high = found.radii[found.fitted]
    summary = {"id": found.dimension, "power_law": found.is_power_law, "radius_low": low, "radius_high": high}
    curve = {
        "radius": found.radii,
        "share_of_pairs": found.shares,
        "fitted": (found.radii >= low) & (found.radii <= high),
    }
    return CorrelationDimension(pd.DataFrame([summary]), pd.DataFrame(curve))
