"""The estimates along each series of checkpoints."""

import pandas as pd

from dimflow.stats.results import Results


def table(results: Results) -> pd.DataFrame:
    steps = pd.DataFrame(
        [
            (series, at, step, model)
            for series, own in results.provenance["series"].items()
            for at, (step, model) in enumerate(own.items())
        ],
        columns=["model", "position", "name", "representation"],
    )
    keys = ["dataset", "representation", "condition", "estimator", "k"]
    rows = steps.merge(results.table("conditions")[[*keys, "n", "mean"]].rename(columns={"mean": "id"}))
    if not results.has("intervals"):
        return rows
    return rows.merge(
        results.table("intervals").groupby(keys, as_index=False)[["ci_low", "ci_high"]].mean(), "left"
    )
