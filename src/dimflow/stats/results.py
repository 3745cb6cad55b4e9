"""A study's collected files, as the statistics, figures and report read them."""

from functools import cache
from pathlib import Path
from typing import Any

import pandas as pd

from dimflow.estimators.catalog import ESTIMATORS
from dimflow.io.store import read_record
from dimflow.io.tables.write import as_text, write_table

LABELS: tuple[str, ...] = (
    "dataset",
    "representation",
    "model",
    "item",
    "subject",
    "session",
    "condition",
    "condition_a",
    "condition_b",
)
LABELS += (
    "class",
    "layer",
    "region",
    "file",
    "name",
    "term",
    "contrast",
    "note",
    "remedy",
    "sensor",
    "a",
    "b",
    "pooling",
)
# Stands in memory for the empty k of an estimator that has none, since pandas drops empty keys from groups.
NO_K = 0
MOST_DRAWN = 36
PROTOCOLS = {"none": "as published", "auto": "corrected", "": ""}


class Results:
    def __init__(self, provenance: Path, estimates: Path, tables: list[Path]) -> None:
        self.provenance, self.files = read_record(provenance), {path.stem: path for path in tables}
        self.config: dict[str, Any] = self.provenance["config"]
        self.datasets: dict[str, dict[str, Any]] = self.provenance["datasets"]
        self.estimators: list[str] = self.config["estimators"]
        self.k: int = self.config["headline_k"]
        self.alpha: float = self.config["statistics"]["alpha"]
        self.estimates, self.table = _read(estimates), cache(lambda name: _read(self.files[name]))

    def has(self, table: str) -> bool:
        """Whether this run made the table, with rows."""
        return table in self.files and len(self.table(table)) > 0

    def series(self, table: pd.DataFrame, in_full: bool = False) -> pd.Series:
        """Each row's dataset and representation as one name; in full, with its condition and n."""
        names = table["dataset"].map(self.title)
        names = names.where(table["representation"] == "raw", names + ", " + table["representation"])
        if in_full:
            return names.where(table["condition"] == "", names + ", " + table["condition"]) + table["n"].map(
                " (n = {:,})".format
            )
        return names

    def each(self, table: str) -> dict[str, pd.DataFrame]:
        """A table's rows, by series."""
        rows = self.table(table)
        return (
            {str(name): own for name, own in rows.groupby(self.series(rows), sort=False)} if len(rows) else {}
        )

    def first_estimator(self, table: str) -> pd.DataFrame:
        rows = self.table(table)
        return rows[rows["estimator"] == rows["estimator"].iloc[0]]

    def ran(self, dataset: str, rule: str) -> list[dict[str, Any]]:
        """What the jobs of one rule did to a dataset, each different account once."""
        return self.provenance["ran"].get(dataset, {}).get(rule, [])

    def names(self, **facts: Any) -> list[str]:
        """The datasets with the given kind, origin, band and so on."""
        return [name for name, about in self.datasets.items() if facts.items() <= about.items()]

    def plainest(self, dataset: str) -> str:
        """Its raw representation, or else its first model's."""
        return self.datasets[dataset]["representations"][0]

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
        return (
            representation if f"_{representation}".endswith(f"_{source}") else f"{representation} ({source})"
        )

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


def save_table(table: pd.DataFrame, path: Path) -> None:
    table = table.assign(k=table["k"].astype("Int64").replace(NO_K, pd.NA)) if "k" in table else table
    write_table(path, table.astype(object).where(table.notna(), None).to_dict("records"), list(table.columns))
