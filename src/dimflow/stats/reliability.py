"""Test-retest reliability across sessions."""

import pandas as pd
from scipy import stats

from dimflow.core.arrays import FloatArray
from dimflow.stats.results import Results

KEYS = ["dataset", "representation", "estimator", "k", "condition"]
COLUMNS = [*KEYS, "sessions", "subjects", "subjects_missing", "icc", "ci_low", "ci_high", "note"]


def icc(scores: FloatArray) -> dict[str, float]:
    """ICC(2,1), the absolute agreement of single sessions, from subjects x sessions, with its 95% interval."""
    n, k = scores.shape
    subjects, sessions = k * scores.mean(axis=1).var(ddof=1), n * scores.mean(axis=0).var(ddof=1)
    residuals = scores - scores.mean(axis=1, keepdims=True) - scores.mean(axis=0) + scores.mean()
    error = (residuals**2).sum() / ((n - 1) * (k - 1))
    value = (subjects - error) / (subjects + (k - 1) * error + k * (sessions - error) / n)
    if value > 1 - 1e-12:
        return {"icc": 1.0, "ci_low": 1.0, "ci_high": 1.0}
    # Satterthwaite's degrees of freedom for the mixture of session and error variance.
    a, b = k * value * sessions, (n * (1 + (k - 1) * value) - k * value) * error
    freedom = (a + b) ** 2 / (a**2 / (k - 1) + b**2 / ((n - 1) * (k - 1)))
    upper, lower = stats.f.ppf(0.975, n - 1, freedom), stats.f.ppf(0.975, freedom, n - 1)
    rest = k * sessions + (k * n - k - n) * error
    return {
        "icc": value,
        "ci_low": n * (subjects - upper * error) / (upper * rest + n * subjects),
        "ci_high": n * (lower * subjects - error) / (rest + n * lower * subjects),
    }


def table(results: Results) -> pd.DataFrame:
    rows = []
    cohorts = results.estimates[results.estimates["dataset"].isin(results.names(retested=True))]
    for keys, cell in cohorts.groupby(KEYS, sort=False):
        wide = cell.pivot_table(index="subject", columns="session", values="id")
        if wide.shape[1] > 1:
            complete = wide.dropna().to_numpy()
            counts = {
                "sessions": wide.shape[1],
                "subjects": len(complete),
                "subjects_missing": len(wide) - len(complete),
            }
            found = (
                icc(complete) if len(complete) >= 3 else {"note": "fewer than 3 subjects have every session"}
            )
            rows.append({**dict(zip(KEYS, keys, strict=True)), **counts, **found})
    return pd.DataFrame(rows, columns=COLUMNS)
