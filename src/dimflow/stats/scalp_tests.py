"""Each contrast at each sensor, corrected over the sensors."""

from itertools import combinations

import mne
import pandas as pd
from statsmodels.stats.multitest import multipletests

from dimflow.stats.contrasts import term_tests
from dimflow.stats.results import Results

COLUMNS = ["dataset", "term", "contrast", "sensor", "x", "y", "difference", "p_corrected", "correction"]
PERMUTATIONS = 5000


def table(results: Results) -> pd.DataFrame:
    tables = []
    for dataset, rows in results.table("scalp").groupby("dataset", sort=False):
        found = (
            _of_terms(results, str(dataset), rows)
            if results.datasets[dataset]["designed"]
            else _of_pairs(results, rows)
        )
        places = rows.groupby("sensor")[["x", "y"]].mean()
        tables += [one.join(places, on="sensor").assign(dataset=dataset) for one in found]
    return pd.concat(tables)[COLUMNS] if tables else pd.DataFrame(columns=COLUMNS)


def _of_pairs(results: Results, rows: pd.DataFrame) -> list[pd.DataFrame]:
    maps = {
        name: own.pivot_table("id", "subject", "sensor", sort=False)
        for name, own in rows.groupby("condition", sort=False)
    }
    tables = []
    for a, b in (pairs := list(combinations(maps, 2))):
        # A subject counts as no difference at a sensor that it lacks, which changes no sign.
        if len(apart := (maps[a] - maps[b]).dropna(how="all").dropna(axis=1, how="all")) > 2:
            _, ps, _ = mne.stats.permutation_t_test(
                apart.fillna(0).to_numpy(), PERMUTATIONS, rng=results.config["seed"], verbose="error"
            )
            own = {
                "sensor": apart.columns,
                "difference": apart.mean().to_numpy(),
                "p_corrected": (ps * len(pairs)).clip(max=1),
            }
            tables.append(pd.DataFrame(own).assign(term="", contrast=f"{a} - {b}", correction="maximum t"))
    return tables


def _of_terms(results: Results, dataset: str, rows: pd.DataFrame) -> list[pd.DataFrame]:
    tests = [
        row | {"sensor": sensor}
        for sensor, own in rows.groupby("sensor", sort=False)
        for row in term_tests(results, dataset, own, "id")[0]
        if "p" in row
    ]
    by_term = pd.DataFrame(tests).groupby("term", sort=False) if tests else []
    return [
        own.assign(
            difference=own["size"], p_corrected=multipletests(own["p"], method="holm")[1], correction="Holm"
        )
        for _, own in by_term
    ]
