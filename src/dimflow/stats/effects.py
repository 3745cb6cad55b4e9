"""Each term of a cohort's design. The terms of one dataset, estimator and k are one family of tests."""

import pandas as pd
from statsmodels.stats.multitest import multipletests

from dimflow.stats.confounds import with_confounds
from dimflow.stats.contrasts import term_tests
from dimflow.stats.results import Results
from dimflow.stats.wilcoxon import KEYS

COLUMNS = [
    *(*KEYS, "term", "contrast", "subjects", "estimate", "ci_low", "ci_high", "d", "partial_eta2"),
    *("f", "df_term", "df_error", "p", "p_holm", "p_fdr", "p_rank", "verdict", "size"),
]


def table(results: Results) -> pd.DataFrame:
    rows, estimates = [], results.estimates[results.estimates["dataset"].isin(results.names(designed=True))]
    for keys, cell in estimates.groupby(KEYS, sort=False):
        tests, on_ranks = term_tests(
            results, str(keys[0]), cell.assign(ranks=cell["id"].rank()), "id", "ranks"
        )
        tested = [row for row in tests if "p" in row]
        for column, method in {"p_holm": "holm", "p_fdr": "fdr_bh"}.items() if tested else ():
            for row, corrected in zip(
                tested, multipletests([row["p"] for row in tested], method=method)[1], strict=True
            ):
                row[column] = corrected
        for row, ranked in zip(tests, on_ranks, strict=True):
            verdict = "different" if row.get("p_holm", 1) < results.alpha else "inconclusive"
            rows.append(
                dict(zip(KEYS, keys, strict=True)) | {"verdict": verdict, "p_rank": ranked.get("p")} | row
            )
    found = pd.DataFrame(rows, columns=COLUMNS)
    return with_confounds(results, found, found["term"], found["contrast"], found["size"]).drop(
        columns="size"
    )
