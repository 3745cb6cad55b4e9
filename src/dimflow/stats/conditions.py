"""The mean of each dataset and condition over its subjects or draws, and who is missing from it."""

import pandas as pd

from dimflow.stats.results import Results


def table(results: Results) -> pd.DataFrame:
    units = results.by_subject()
    keys = ["dataset", "representation", "estimator", "k", "condition"]
    summary = units.groupby(keys, sort=False, as_index=False).agg(
        mean=("id", "mean"), sd=("id", "std"), units=("id", "size"), n=("n", "min")
    )
    cohort = summary["dataset"].map(units.groupby("dataset")["subject"].nunique())
    is_cohort = summary["dataset"].isin(results.names(cohort=True))
    return summary.assign(
        subjects_missing=(cohort - summary["units"]).where(is_cohort, 0),
        simulated=summary["dataset"].isin(results.names(simulated=True)),
        true_dimension=pd.array(
            [
                results.datasets[row.dataset]["true_dimensions"].get(row.condition)
                for row in summary.itertuples()
            ],
            "Int64",
        ),
    )
