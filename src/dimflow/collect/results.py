"""A study's collected files, as the statistics, figures and report read them."""

from functools import cache
from pathlib import Path
from typing import Any

import pandas as pd

from dimflow.estimators.catalog import ESTIMATORS
from dimflow.store import read_record
from dimflow.tables.write import as_text, write_table

LABELS = (
    "dataset",
    "representation",
    "model",
    "item",
    "subject",
    "session",
    "condition",
    "condition_a",
    "condition_b",
    "class",
    "layer",
    "region",
    "file",
    "name",
)
# Stands in memory for the empty k of an estimator that has none, since pandas drops empty keys from groups.
NO_K = 0
PROTOCOLS = {"none": "as published", "auto": "corrected", "": ""}


class Results:
    def __init__(self, folder: str | Path) -> None:
        self.folder = Path(folder)
        self.provenance = read_record(self.folder / "provenance.json")
        self.config: dict[str, Any] = self.provenance["config"]
        self.datasets: dict[str, dict[str, Any]] = self.provenance["datasets"]
        self.estimators: list[str] = self.config["estimators"]
        self.k: int = self.config["headline_k"]
        self.alpha: float = self.config["statistics"]["alpha"]
        self.estimates, self.items = _read(self.folder / "estimates.tsv"), _read(self.folder / "items.tsv")
        self.inputs, self.left_out = _read(self.folder / "inputs.tsv"), _read(self.folder / "left_out.tsv")
        self.table = cache(lambda name: _read(self.folder / "stats" / f"{name}.tsv"))

    def has(self, table: str) -> bool:
        """Whether this run made the table, with rows. A file of that name may be the user's own."""
        return table in self.provenance["tables"] and len(self.table(table)) > 0

    def ran(self, dataset: str, rule: str) -> list[dict[str, Any]]:
        """What the jobs of one rule did to a dataset, each different account once."""
        return self.provenance["ran"].get(dataset, {}).get(rule, [])

    def names(self, **facts: Any) -> list[str]:
        """The datasets with the given kind, origin, band and so on."""
        return [name for name, about in self.datasets.items() if facts.items() <= about.items()]

    def protocol(self, dataset: str) -> str:
        return PROTOCOLS[self.datasets[dataset]["temporal"]]

    def title(self, dataset: str) -> str:
        """Simulated data says so wherever it is named."""
        return f"{dataset} (simulated)" if self.datasets[dataset]["simulated"] else dataset

    def model_title(self, representation: str) -> str:
        """A model by its published name, so that a figure never hides which one it shows."""
        source = (
            self.config["models"].get(representation, {}).get("source", representation).rpartition("/")[2]
        )
        return representation if source == representation else f"{representation} ({source})"

    def at_headline_k(self, table: pd.DataFrame) -> pd.DataFrame:
        return table[table["k"].isin([self.k, NO_K])]

    def headline(self, table: pd.DataFrame, estimator: str | None = None) -> pd.DataFrame:
        return table[
            (table["estimator"] == (estimator or self.estimators[0])) & table["k"].isin([self.k, NO_K])
        ]

    @property
    def headline_name(self) -> str:
        entry = ESTIMATORS[self.estimators[0]]
        return f"{entry.title}, k = {self.k}" if entry.least_k else entry.title

    @property
    def drawn(self) -> pd.Series:
        """Each estimate's n before screening, since a stray point should not part sets that were drawn alike."""
        return self.estimates[["n", "isolated", "near_duplicates"]].sum(axis=1)

    def by_subject(self) -> pd.DataFrame:
        """One value for each independent unit: a subject's sessions and runs are averaged, and draws are kept."""
        units = self.estimates.assign(
            subject=self.estimates["subject"].where(self.estimates["subject"] != "", self.estimates["item"])
        )
        keys = ["dataset", "representation", "estimator", "k", "condition", "subject"]
        return units.groupby(keys, sort=False, as_index=False).agg(id=("id", "mean"), n=("n", "min"))


def _read(path: Path) -> pd.DataFrame:
    """Labels stay text, so that subject 007 and a condition called NA survive."""
    text = dict.fromkeys(LABELS, str)
    table = pd.read_csv(path, sep="\t", dtype=text, keep_default_na=False, na_values="")
    table = table.fillna({"k": NO_K}).astype({"k": int}) if "k" in table else table
    return table.assign(**{name: table[name].fillna("").map(_label) for name in LABELS if name in table})


def _label(cell: str) -> str:
    return cell[1:] if as_text(cell[1:]) == cell != "" else cell


def analysis_tables(records: list[str], names: list[str]) -> dict[str, pd.DataFrame]:
    rows: dict[str, list[Any]] = {name: [] for name in names}
    for path in records:
        for name, part in read_record(path)["tables"].items():
            rows[name] += part
    return {
        name: pd.DataFrame(part, dtype=object) if part else pd.DataFrame(columns=["dataset"])
        for name, part in rows.items()
    }


def save_table(table: pd.DataFrame, path: Path) -> None:
    table = table.assign(k=table["k"].astype("Int64").replace(NO_K, pd.NA)) if "k" in table else table
    write_table(path, table.astype(object).where(table.notna(), None).to_dict("records"), list(table.columns))
