"""Each effect of the sliding windows, tested across a cohort's subjects."""

import pandas as pd

from dimflow.stats.paired import signed_rank_p
from dimflow.stats.results import Results

KEYS = ["dataset", "representation", "test"]


def table(results: Results) -> pd.DataFrame:
    rows = []
    for keys, own in results.table("windows").groupby(KEYS, sort=False) if results.has("windows") else ():
        if len(own) > 1:
            effects = own.groupby("subject")["effect"].mean().to_numpy()
            rows.append(
                (*keys, len(effects), effects.mean(), signed_rank_p(effects), 2.0 ** (1 - len(effects)))
            )
    return pd.DataFrame(rows, columns=[*KEYS, "subjects", "effect", "p", "least_p"])
