"""Each image set's dimension before and after embedding. A ratio above 1 means that the model lowered it."""

import pandas as pd

from dimflow.stats.results import Results

KEYS = ["dataset", "estimator", "k"]


def table(results: Results) -> pd.DataFrame:
    # Clips of sound are other points than its windows.
    rows = results.estimates.assign(n=results.drawn)
    groups = rows[~rows["dataset"].isin(results.names(kind="audio"))].groupby(
        [*KEYS, "representation"], sort=False, as_index=False
    )
    means = groups.agg(id=("id", "mean"), n=("n", "min"))
    embedded = means.query("representation != 'raw'").rename(
        columns={"representation": "model", "id": "embedded"}
    )
    raw = means.query("representation == 'raw'")[[*KEYS, "id"]].rename(columns={"id": "raw"})
    both = embedded.merge(raw, on=KEYS)[["dataset", "model", "estimator", "k", "n", "raw", "embedded"]]
    return both.assign(ratio=both["raw"] / both["embedded"])
