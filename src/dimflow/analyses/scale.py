"""Dimension against scale: noise rules the small scales and curvature the large, with the manifold between."""

from dataclasses import replace
from typing import Any, NamedTuple, Unpack

import numpy as np
import pandas as pd

from dimflow.analyses.measure import refuse_endless
from dimflow.analyses.shown import shown
from dimflow.core.errors import InputError, count
from dimflow.estimators.gride import gride
from dimflow.estimators.plateau import flattest_run
from dimflow.estimators.twonn import twonn
from dimflow.inputs import Sampling, as_sample
from dimflow.sampling.sample import Sample

FEWEST_POINTS = 40
MOST_QUERIES = 5000
# Each step doubles the neighbourhood's volume, so a plateau must span a range of distances too.
FEWEST_STEPS = 3
LEAST_SCALE_RATIO = 1.3


@shown("scale")
class ScaleDependence(NamedTuple):
    # For each method: `plateau`, and if there is one its `id` and range of scales.
    summary: pd.DataFrame
    curve: pd.DataFrame


def scale_dependence(X: Any, *, largest_k: int = 512, **sampling: Unpack[Sampling]) -> ScaleDependence:
    """TwoNN on ever smaller subsets (decimation), and Gride on ever further neighbours, up to `largest_k`."""
    sample = as_sample(X, **sampling)
    if len(sample.rows) < 4 * FEWEST_POINTS:
        raise InputError(f"{len(sample.rows)} points span too few scales. It takes {4 * FEWEST_POINTS}.")
    refuse_endless(sample, 3)
    sample = sample.for_subsets(2)
    curve = pd.DataFrame([*_decimation(sample, count("largest_k", largest_k, 8)), *_gride(sample, largest_k)])
    curve["in_plateau"], summary = False, []
    for method, steps in curve.groupby("method", sort=False):
        run, is_flat = flattest_run(steps["id"].to_numpy(), FEWEST_STEPS)
        flat = steps.iloc[run]
        found = is_flat and flat["scale"].max() >= LEAST_SCALE_RATIO * flat["scale"].min()
        curve.loc[flat.index, "in_plateau"] = found
        extent = {
            "id": flat["id"].mean(),
            "scale_low": flat["scale"].min(),
            "scale_high": flat["scale"].max(),
        }
        ends = {"id_at_smallest": steps["id"].iloc[0], "id_at_largest": steps["id"].iloc[-1]}
        summary.append(
            {"method": method, "plateau": found} | (extent if found else dict.fromkeys(extent, np.nan)) | ends
        )
    return ScaleDependence(pd.DataFrame(summary), curve)


def _decimation(sample: Sample, largest_k: int) -> list[dict[str, Any]]:
    """Each step splits the points into twice as many disjoint parts, so every step uses them all."""
    rows, random = [], sample.random("decimation")
    units = np.arange(len(sample.rows)) if sample.order == "series" else sample.blocks()
    lots = random.permutation(units.max() + 1)[units]
    parts = 1
    while (
        2 * parts <= largest_k and len(sample.rows) >= FEWEST_POINTS * parts and lots.max() + 1 >= 4 * parts
    ):
        found = [
            (sample if parts == 1 else sample.with_rows(sample.rows[lots % parts == part])).neighbors(2)
            for part in range(parts)
        ]
        pooled = found[0]._replace(distances=np.concatenate([near.distances[:, :2] for near in found]))
        rows.append(
            {"method": "decimation", "step": parts, "scale": pooled.distances.mean(), "id": twonn(pooled)}
        )
        parts *= 2
    return rows


def _gride(sample: Sample, largest_k: int) -> list[dict[str, Any]]:
    reach = min(largest_k, sample.most_neighbors // 8)
    ks = [2**power for power in range(1, max(reach, 2).bit_length())]
    near = replace(sample, queries=min(sample.queries or MOST_QUERIES, MOST_QUERIES)).neighbors(ks[-1])
    return [
        {
            "method": "gride",
            "step": k,
            "scale": near.distances[:, [k // 2 - 1, k - 1]].mean(),
            "id": gride(near, k),
        }
        for k in ks
    ]
