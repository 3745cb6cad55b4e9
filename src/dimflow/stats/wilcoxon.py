"""Every pair of conditions in each cohort. The pairs of one dataset, estimator and k are one family of tests."""

from itertools import combinations
from typing import Any

import pandas as pd
from statsmodels.stats.multitest import multipletests

from dimflow.stats.confounds import with_confounds
from dimflow.stats.model import TOO_FEW
from dimflow.stats.paired import compare
from dimflow.stats.results import Results

CORRECTIONS = {"p_bonferroni": "bonferroni", "p_holm": "holm", "p_fdr": "fdr_bh"}
KEYS = ["dataset", "representation", "estimator", "k"]
COLUMNS = [
    *KEYS,
    *("condition_a", "condition_b", "subjects", "subjects_missing", "mean_a", "mean_b", "a_higher"),
    *("difference", "ci_low", "ci_high", "dz", "dz_low", "dz_high", "rank_biserial"),
    *("p", *CORRECTIONS, "least_p_bonferroni", "margin", "p_equivalence", "verdict"),
]


def table(results: Results) -> pd.DataFrame:
    units = results.by_subject()
    rows = []
    for keys, cell in units[units["dataset"].isin(results.names(paired=True))].groupby(KEYS, sort=False):
        wide = cell.pivot(index="subject", columns="condition", values="id")[cell["condition"].unique()]
        rows += [
            dict(zip(KEYS, keys, strict=True)) | row for row in family(wide, **results.config["statistics"])
        ]
    tests = pd.DataFrame(rows, columns=COLUMNS).astype({"a_higher": "Int64"})
    return with_confounds(
        results, tests, "", tests["condition_a"] + " - " + tests["condition_b"], tests["difference"]
    )


def family(wide: pd.DataFrame, alpha: float, equivalence_margin: float) -> list[dict[str, Any]]:
    """From a table of subjects x conditions, with gaps where a subject lacks one."""
    rows: list[dict[str, Any]] = []
    for a, b in combinations(wide.columns, 2):
        both = wide[[a, b]].dropna().to_numpy()
        row = {
            "condition_a": a,
            "condition_b": b,
            "subjects": len(both),
            "subjects_missing": len(wide) - len(both),
        }
        rows.append(
            row
            | {"verdict": TOO_FEW}
            | (compare(both[:, 0], both[:, 1], equivalence_margin) if len(both) > 1 else {})
        )
    tested = [row for row in rows if "p" in row]
    for column, method in CORRECTIONS.items() if tested else ():
        for row, corrected in zip(
            tested, multipletests([row["p"] for row in tested], method=method)[1], strict=True
        ):
            row[column] = corrected
    for row in tested:
        # Even if every subject differs in the same direction, the two-sided p is 2 / 2^n.
        row["least_p_bonferroni"] = min(1, len(tested) * 2.0 ** (1 - row["subjects"]))
        row["verdict"] = _verdict(row, alpha)
    return rows


def _verdict(row: dict[str, Any], alpha: float) -> str:
    different, equivalent = row["p_bonferroni"] < alpha, row["p_equivalence"] < alpha
    if equivalent:
        return "different but within the margin" if different else "equivalent"
    if different:
        return "different"
    return TOO_FEW if row["least_p_bonferroni"] >= alpha else "inconclusive"
