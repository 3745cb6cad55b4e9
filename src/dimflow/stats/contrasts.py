"""A dataset's contrasts, for any value that its items have: each pair of conditions, and each term of its design."""

from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import stdtr
from statsmodels.regression.linear_model import OLS

from dimflow.core.arrays import FloatArray
from dimflow.stats.model import Model
from dimflow.stats.results import Results


def labels_of(results: Results, dataset: str) -> pd.DataFrame:
    """The design's factors and covariates, for the items that have them all."""
    return pd.DataFrame(results.datasets[dataset]["design"]["values"]).dropna().infer_objects()


def trend(rows: pd.DataFrame) -> tuple[FloatArray, ...]:
    """The line of `id` against `x`, with a 95% band that allows for several rows of one `subject`."""
    across = np.linspace(rows["x"].min(), rows["x"].max())
    fit = OLS(rows["id"], np.vander(rows["x"], 2)).fit(
        cov_type="cluster", cov_kwds={"groups": pd.factorize(rows["subject"])[0]}, use_t=True
    )
    line = fit.get_prediction(np.vander(across, 2))
    return across, line.predicted_mean, *line.conf_int().T


def term_tests(
    results: Results, dataset: str, rows: pd.DataFrame, *columns: str
) -> list[list[dict[str, Any]]]:
    """For each of the columns, the tests of the design's terms. `rows` has one for each item."""
    design, labels = results.datasets[dataset]["design"], labels_of(results, dataset)
    rows = rows.dropna(subset=list(columns)).set_index("item")
    if not len(labels := labels[labels.index.isin(rows.index)]):
        return [[] for _ in columns]
    model = Model(
        labels, rows["subject"][labels.index], design["between"] + design["within"], design["covariates"]
    )
    return [model.tests(rows[column][labels.index].to_numpy(float)) for column in columns]


def pair_tests(rows: pd.DataFrame, column: str) -> list[dict[str, Any]]:
    """Paired t tests, in the subjects who have both conditions."""
    wide = rows.pivot_table(column, "subject", "condition", sort=False)
    values, tests = {name: wide[name].to_numpy() for name in rows["condition"].unique() if name in wide}, []
    for a, b in combinations(values, 2):
        if (both := ~np.isnan(values[a] - values[b])).sum() > 1:
            first, second = values[a][both], values[b][both]
            size, error = np.mean(first - second), np.std(first - second, ddof=1) / np.sqrt(both.sum())
            p = 2 * stdtr(both.sum() - 1, -abs(size) / max(error, 1e-100))
            tests.append(
                {
                    "term": "",
                    "contrast": f"{a} - {b}",
                    "mean_a": first.mean(),
                    "mean_b": second.mean(),
                    "size": size,
                    "p": p,
                }
            )
    return tests


def contrast_tests(results: Results, dataset: str, rows: pd.DataFrame, column: str) -> pd.DataFrame:
    """`term` is empty for a pair of conditions. `size` is the difference, or the range for a term of several levels."""
    [terms] = term_tests(results, dataset, rows, column)
    labels = labels_of(results, dataset).join(rows.set_index("item")[["subject", column]].add_prefix("\0"))
    for row in terms:
        if row["term"] in labels and " - " in row["contrast"]:
            means = (
                labels.groupby([row["term"], "\0subject"], sort=False)["\0" + column]
                .mean()
                .groupby(level=0, sort=False)
                .mean()
            )
            row |= dict(zip(["mean_a", "mean_b"], means.dropna(), strict=False))
    return pd.DataFrame(
        pair_tests(rows, column) + terms, columns=["term", "contrast", "mean_a", "mean_b", "size", "p"]
    )
