"""Dimension by region, with the same number of units and of points in each."""

from collections.abc import Mapping, Sequence
from typing import Any, Unpack

import numpy as np
import pandas as pd

from dimflow.analyses.measure import cells, measure, refuse_endless
from dimflow.analyses.shown import Figured
from dimflow.analyses.shuffle import is_noise_dominated, shuffled
from dimflow.core.errors import InputError, count, located
from dimflow.inputs import Sampling, as_sample
from dimflow.io.tables.columns import matching


def region_dimensions(
    X: Any,
    groups: Mapping[str, Sequence[Any]],
    estimator: str = "mle",
    k: int = 20,
    *,
    draws: int = 5,
    trials: bool = False,
    **sampling: Unpack[Sampling],
) -> pd.DataFrame:
    """`groups` gives each region's columns, by position, name or pattern. All are drawn down to the smallest."""
    sample, wanted = as_sample(X, trials, **sampling), cells(estimator, k)
    sample.require_coordinates()
    names = sample.facts.get("channels") or [str(at) for at in range(sample.points.shape[1])]
    members = {
        region: matching([str(one) for one in given], names, region) for region, given in groups.items()
    }
    if not members or (size := min(map(len, members.values()))) < 2:
        raise InputError("each region needs at least two channels or units. Correct 'groups'.")
    refuse_endless(sample, 2 * count("draws", draws) * len(members))
    random, drawn = sample.random("regions"), {}
    for region, columns in members.items():
        with located(region):
            picks = [random.permutation(columns)[:size] for _ in range(draws if len(columns) > size else 1)]
            drawn[region] = [
                sample.with_points(np.ascontiguousarray(sample.points[:, pick])) for pick in picks
            ]
    n, rows = min(len(part.rows) for parts in drawn.values() for part in parts), []
    for region, parts in drawn.items():
        with located(region):
            parts = [part.drawn(n, random) for part in parts]
            ids = [measure(part, wanted)[0] for part in parts]
            null = np.mean([measure(part.with_points(shuffled(part, random)), wanted)[0] for part in parts])
        row = {
            "region": region,
            "units": size,
            "units_available": len(members[region]),
            "n": n,
            "id": np.mean(ids),
        }
        rows.append(
            row
            | {
                "low": min(ids),
                "high": max(ids),
                "shuffled": null,
                "noise_dominated": is_noise_dominated(parts[0], k, np.mean(ids), null),
            }
        )
    return Figured.of(pd.DataFrame(rows), "regions")
