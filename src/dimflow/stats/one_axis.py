"""Every dataset, representation and layer at the largest n that all of them reach."""

import pandas as pd

from dimflow.stats.results import Results

VALUES = ["id", "shuffled", "dimension", "low", "high", "units"]


def table(results: Results) -> pd.DataFrame:
    rows = results.table("axis")
    rows = rows.assign(layer=rows.get("layer", ""))
    # A first layer of a few distinct words must not set everyone's n.
    n = rows[rows["layer"] == ""].groupby(["dataset", "representation", "item"])["n"].max().min()
    keys = ["dataset", "representation", "layer", "condition"]
    found = rows[rows["n"] == n].groupby(keys, sort=False, as_index=False)[VALUES].median().assign(n=n)
    networks = {network["dataset"] for network in results.provenance["networks"]}

    def origin(dataset: str, representation: str) -> str:
        about = results.datasets[dataset]
        if representation != "raw" or about["owner"] in networks:
            return "network"
        return (
            "simulated"
            if about["simulated"]
            else "brain"
            if about["kind"] in ("recordings", "population")
            else "other"
        )

    return found.assign(origin=list(map(origin, found["dataset"], found["representation"])))
