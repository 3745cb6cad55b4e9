"""Hidalgo's results as tables."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from dimflow.analyses.hidalgo.fit import hidalgo
from dimflow.sampling.sample import Sample


class Mixture(NamedTuple):
    summary: pd.DataFrame
    points: pd.DataFrame
    chains: pd.DataFrame
    covariate: pd.DataFrame


def hidalgo_tables(sample: Sample, covariate: str | None = None, **options: Any) -> Mixture:
    values = None if covariate is None else sample.row_fact(covariate)
    fit = hidalgo(sample, **options)
    points = pd.DataFrame(
        {"row": fit.rows, "component": fit.labels, "uncertain": fit.uncertain, "id": fit.point_dimensions}
    )
    points[[f"p{component}" for component in range(len(fit.dimensions))]] = fit.probabilities
    if not sample.precomputed:
        centred = sample.points[fit.rows] - sample.points[fit.rows].mean(axis=0, dtype=np.float64)
        axes = np.linalg.svd(centred[:: max(1, len(centred) // 1000)], full_matrices=False).Vh
        points["pc1"], points["pc2"] = centred @ axes[0], centred @ axes[1 % len(axes)]
    related = pd.DataFrame() if values is None else fit.relate(values).assign(covariate=covariate)
    return Mixture(fit.summary, points, fit.chains, related)
