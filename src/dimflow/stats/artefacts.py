"""What could confound a comparison of conditions: the share of each that was rejected, and its alpha power."""

import pandas as pd

from dimflow.stats.results import Results


def table(results: Results) -> pd.DataFrame:
    items = results.table("items")
    recordings = items[items["dataset"].isin(results.names(kind="recordings", band=""))]
    return recordings.groupby(["dataset", "condition"], sort=False, as_index=False).agg(
        recordings=("item", "size"),
        rejected_share=("rejected_share", "mean"),
        most_rejected=("rejected_share", "max"),
        with_dropped_channels=("dropped_channels", "count"),
        occipital_alpha=("occipital_alpha", "mean"),
    )
