"""Each difference, split into what the nulls show too and what remains."""

import pandas as pd

from dimflow.stats.contrasts import contrast_tests
from dimflow.stats.results import Results
from dimflow.stats.wilcoxon import KEYS

COLUMNS = [
    *KEYS,
    "null",
    "term",
    "contrast",
    "difference",
    "spectrum",
    "remainder",
    "p_spectrum",
    "p_remainder",
]


def in_spreads(contrast: str) -> str:
    """A slope is split as the change over two standard deviations."""
    return contrast.replace("per unit of", "2 SD of")


def table(results: Results) -> pd.DataFrame:
    tables, nulls = [], results.table("nulls")
    for keys, rows in nulls[nulls["dataset"].isin(results.names(compared=True))].groupby(
        [*KEYS, "null"], sort=False
    ):
        rows = rows.assign(left=rows["id"] - rows["null_id"])
        whole, linear, left = (
            contrast_tests(results, str(keys[0]), rows, column) for column in ("id", "null_id", "left")
        )
        parts = {
            "contrast": whole["contrast"].map(in_spreads),
            "difference": whole["size"],
            "spectrum": linear["size"],
            "remainder": left["size"],
            "p_spectrum": linear["p"],
            "p_remainder": left["p"],
        }
        # A term of several levels has no one difference to split.
        tables.append(
            whole.assign(**dict(zip([*KEYS, "null"], keys, strict=True)), **parts)[whole["contrast"] != ""]
        )
    return pd.concat(tables)[COLUMNS] if tables else pd.DataFrame(columns=COLUMNS)
