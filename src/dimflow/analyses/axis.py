"""An estimate, a range and a null at set sizes, so that unlike data can stand on one axis."""

from contextlib import suppress
from dataclasses import replace

import numpy as np
import pandas as pd

from dimflow.analyses.dimension.estimate import dimension
from dimflow.analyses.measure import cells, measure
from dimflow.analyses.shuffle import shuffled
from dimflow.core.arrays import FloatArray
from dimflow.core.errors import InputError
from dimflow.sampling.sample import Sample

SIZES = 50, 100, 200, 500, 1000, 2000


def some_units(points: FloatArray, units: int, random: np.random.Generator) -> FloatArray:
    if len(active := np.flatnonzero(np.ptp(points, axis=0) > 0)) < units:
        raise InputError(f"it has only {len(active)} units that vary. Lower 'units'.")
    return np.ascontiguousarray(points[:, random.permutation(active)[:units]])


def on_one_axis(
    sample: Sample, estimator: str = "mle", k: int = 20, n: int | None = None, units: int | None = None
) -> pd.DataFrame:
    """A row for `n`, or else for each usual size that the data allows. A study takes the largest that all have."""
    sample.require_coordinates()
    random = sample.random("axis")
    if units:
        sample = sample.with_points(some_units(sample.points, units, random))
    return beside_null(
        sample, sample.with_points(shuffled(sample, random)), sample.points.shape[1], estimator, k, n
    )


def beside_null(
    sample: Sample, null: Sample, units: int, estimator: str = "mle", k: int = 20, n: int | None = None
) -> pd.DataFrame:
    wanted, random, rows = cells(estimator, k), sample.random("sizes"), []
    for size in [n] if n else [size for size in SIZES if 2 * k < size <= 1.02 * len(sample.rows)]:
        # Screening may have taken a few points from a round number.
        own = replace(sample.drawn(size if n else min(size, len(sample.rows)), random), queries=None)
        row = {"n": size, "units": units, "id": measure(own, wanted)[0], "shuffled": np.nan}
        # Shuffled counts may tie too often for an estimate.
        with suppress(InputError):
            row["shuffled"] = measure(replace(null.drawn(len(own.rows), random), queries=None), wanted)[0]
        found = dimension(own)
        rows.append(row | {"dimension": found.id, "low": found.low, "high": min(found.high, units)})
    if not rows:
        raise InputError(
            f"{len(sample.rows)} points are too few for k = {k}. Lower k, or leave the analysis out."
        )
    return pd.DataFrame(rows)
