"""Datasets ranked at the largest n that they all reach. At their own sizes they cannot be compared."""

import pandas as pd

from dimflow.stats.results import Results

KEYS = ["dataset", "representation"]


def table(results: Results) -> pd.DataFrame:
    curves = results.first_estimator("sample_size_curve")
    means = curves.groupby([*KEYS, "estimator", "k", "n"], sort=False, as_index=False)["id"].mean()
    common = means[means.groupby(["k", "n"])["id"].transform("size") == means.groupby(KEYS).ngroups]
    return common[common["n"] == common["n"].max()].sort_values("id", ascending=False)
