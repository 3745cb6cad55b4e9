"""Each image set's dimension before and after embedding. A ratio above 1 means that the model lowered it."""

import pandas as pd

from dimflow.collect.results import Results

KEYS = ["dataset", "estimator", "k"]


def table(results: Results) -> pd.DataFrame:
    is_raw = results.estimates["representation"] == "raw"
    embedded = results.estimates.assign(n=results.drawn)[~is_raw]
    embedded = embedded.rename(columns={"representation": "model", "id": "embedded"})
    raw = results.estimates.loc[is_raw, [*KEYS, "id"]].rename(columns={"id": "raw"})
    both = embedded.merge(raw, on=KEYS)[["dataset", "model", "estimator", "k", "n", "raw", "embedded"]]
    return both.assign(ratio=both["raw"] / both["embedded"])
