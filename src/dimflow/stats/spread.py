"""How much the dimension varies across image sets of equal n, before and after embedding."""

import numpy as np
import pandas as pd

from dimflow.core.arrays import FloatArray
from dimflow.core.seeds import generator
from dimflow.stats.results import Results

RESAMPLES = 10_000
FEWEST_DATASETS = 3
KEYS = ["model", "estimator", "k", "n"]
COLUMNS = [
    *KEYS,
    "datasets",
    "measure",
    *(f"{part}{end}" for part in ("raw", "embedded", "change") for end in ("", "_low", "_high")),
]
MEASURES = {
    "sd": lambda ids: ids.std(axis=-1, ddof=1),
    # A model that halved every dimension would halve the SD without making them any more alike.
    "cv": lambda ids: ids.std(axis=-1, ddof=1) / ids.mean(axis=-1),
}


def bootstrap(raw: FloatArray, embedded: FloatArray, seed: int) -> list[dict[str, float | str]]:
    """95% percentile intervals from resampling the datasets, each with both of its values."""
    draws = generator(seed, "spread").integers(len(raw), size=(RESAMPLES, len(raw)))
    # One dataset drawn every time has no spread to compare.
    draws = np.vstack([np.arange(len(raw)), draws[np.ptp(draws, axis=1) > 0]])
    rows = []
    for measure, spread in MEASURES.items():
        before, after = spread(raw[draws]), spread(embedded[draws])
        row: dict[str, float | str] = {"measure": measure}
        for part, values in {"raw": before, "embedded": after, "change": after - before}.items():
            row[part] = values[0]
            row[f"{part}_low"], row[f"{part}_high"] = np.quantile(values[1:], [0.025, 0.975])
        rows.append(row)
    return rows


def table(results: Results) -> pd.DataFrame:
    rows = [
        {**dict(zip(KEYS, keys, strict=True)), "datasets": len(group), **row}
        for keys, group in results.table("compression").groupby(KEYS, sort=False)
        if len(group) >= FEWEST_DATASETS
        for row in bootstrap(group["raw"].to_numpy(), group["embedded"].to_numpy(), results.config["seed"])
    ]
    return pd.DataFrame(rows, columns=COLUMNS)
