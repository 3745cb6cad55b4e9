"""The tables that the report shows, cut to the headline k and formatted for reading."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import pandas as pd

from dimflow.paper.evidence import p_value
from dimflow.stats.results import NO_K, Results

# Longer tables start folded.
OPEN_UP_TO_ROWS = 40
MOST_ROWS, MOST_NOTES, MOST_BULLETS = 300, 1000, 3
NOTES = {
    "conditions": ("Dimension by dataset and condition", "Units are subjects or draws; sd is across them."),
    "compression": ("Compression", "The ratio is raw over embedded."),
    "spread": (
        "Spread across image sets",
        "sd and coefficient of variation (cv), with 95% bootstrap intervals.",
    ),
    "wilcoxon": ("Paired comparisons", "Differences are a minus b. Intervals are 95%, and dz is Cohen's."),
    "effects": (
        "Effects of the design",
        "Intervals are 95%, and d is the estimate over the SD of one observation.",
    ),
    "confounds": ("Nuisances", "Each measure across each contrast; a and b are its two sides."),
    "explained": ("What the nulls explain", "Each difference is the nulls' own, plus a remainder."),
    "reliability": ("Test-retest reliability", "ICC(2,1) across sessions, with 95% intervals."),
    "artefacts": (
        "Artefacts",
        "Mean shares of each condition: of time rejected, and of occipital power at 8-13 Hz.",
    ),
}
SUMMARIES = {
    "dimension": ["id", "low", "high", "notes"],
    "intervals": ["n", "id", "ci_low", "ci_high"],
    "nulls": ["id", "null_id", "verdict"],
    "sample_size": ["n", "id", "gain_from_half", "lower_bound"],
    "shuffle": ["id", "shuffled", "noise_dominated"],
    "compare": ["n", "unpaired", "overlap", "imbalance_ab", "imbalance_ba", "cka"],
}
ONLY_IN_FILES = {
    "wilcoxon": ["mean_a", "mean_b", "a_higher", "rank_biserial", "least_p_bonferroni", "margin"]
}


class Table(NamedTuple):
    title: str
    note: str
    columns: list[str]
    rows: list[list[str]]
    numeric: list[bool]

    @property
    def open(self) -> bool:
        return len(self.rows) <= OPEN_UP_TO_ROWS


def _cell(column: str, value: Any) -> str:
    if pd.isna(value) or (column == "k" and value == NO_K):
        return ""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        if column == "p" or column.startswith(("p_", "least_p")):
            return p_value(value)
        return (
            f"{value:.0f}" if value.is_integer() else f"{value:.2f}" if abs(value) >= 0.1 else f"{value:.2g}"
        )
    return str(value)


def formatted(title: str, note: str, table: pd.DataFrame) -> Table:
    table = table.loc[:, ~(table.isna() | table.eq("")).all()]
    rows = [[_cell(str(column), value) for column, value in row.items()] for row in table.to_dict("records")]
    numeric = [pd.api.types.is_numeric_dtype(kind) for kind in table.dtypes]
    return Table(title, note, [str(column).replace("_", " ") for column in table.columns], rows, numeric)


def result_tables(results: Results) -> Iterator[Table]:
    if results.has("table1"):
        yield _table1(results.table("table1"))
    for name, (title, note) in NOTES.items():
        if results.has(name):
            table = results.table(name)
            if name in ("wilcoxon", "effects", "explained", "reliability") and set(
                table["representation"]
            ) == {"raw"}:
                table = table.drop(columns="representation")
            if "estimator" in table:
                table = results.headline(table).drop(columns=["estimator", "k"])
                note = f"{results.headline_name}. {note}"
            table = table.drop(columns=ONLY_IN_FILES.get(name, []))
            cut = f" The first {MOST_ROWS} rows." * (len(table) > MOST_ROWS)
            yield formatted(title, f"{note}{cut} In full: stats/{name}.tsv.", table.head(MOST_ROWS))
    if notes := results.provenance["notes"]:
        said = pd.DataFrame(
            [note.partition(": ")[::2] for note in notes[:MOST_NOTES]], columns=["about", "note"]
        )
        yield formatted("Notes", "In full: provenance.json.", said)
    if len(changed := results.table("items").dropna(subset=["dropped_channels", "excluded"], how="all")):
        shown = changed[["dataset", "item", "dropped_channels", "excluded"]]
        yield formatted(
            "What was left out",
            "Channels and stretches that preprocessing removed. In full: items.tsv.",
            shown,
        )
    if len(points := results.table("left_out")):
        note = "Rows count from 0 in each item's points.npy. In full: left_out.tsv."
        yield formatted("Points left out of the estimates", note, points.head(MOST_ROWS))
    if len(files := results.table("inputs")):
        aside_first = files.sort_values("status", kind="stable").head(MOST_ROWS)
        yield formatted("Files used and set aside", "In full: inputs.tsv.", aside_first)


def summary_table(results: Results, name: str, sentences: Sequence[str]) -> tuple[list[str], Table | None]:
    """A section's sentences, with a table in place of a run that says the same of each dataset."""
    titles = tuple(map(results.title, results.datasets))
    others = [one for one in sentences if not one.startswith(titles)]
    if name not in SUMMARIES or len(sentences) - len(others) <= MOST_BULLETS:
        return list(sentences), None
    rows = results.first_estimator(name) if "estimator" in results.table(name) else results.table(name)
    keys = [key for key in ("dataset", "representation", "condition", "null", "a", "b") if key in rows]

    def summary(values: pd.Series) -> Any:
        if pd.api.types.is_numeric_dtype(values) and values.dtype != bool:
            return values.median()
        counts = values.replace({True: "yes", False: "no"}).value_counts()
        return (
            counts.index[0]
            if len(counts) == 1 or values.name == "notes"
            else ", ".join(f"{one} in {count}" for one, count in counts.items())
        )

    table = rows.groupby(keys, sort=False)[SUMMARIES[name]].agg(summary).reset_index().head(MOST_ROWS)
    table = table.assign(dataset=table["dataset"].map(results.title)).rename(
        columns={"lower_bound": "still_rising"}
    )
    table = table.drop(columns="representation") if set(table.get("representation", ())) == {"raw"} else table
    return others, formatted(
        "In brief",
        "Medians over items, and the note of one." * ("notes" in table) or "Medians over items.",
        table,
    )


def section_table(results: Results, name: str) -> Table | None:
    if not results.has(name):
        return None
    table = results.table(name)
    table = table.drop(columns=["item"] if "item" in table and (table["item"] == "all").all() else [])
    cut = f"The first {MOST_ROWS} rows. " if len(table) > MOST_ROWS else ""
    return formatted("Every row", f"{cut}In full: stats/{name}.tsv.", table.head(MOST_ROWS))


def _table1(rows: pd.DataFrame) -> Table:
    text = [f"{row.id:.1f} ({row.paper:.1f}, {row.percent:+.0f}%)" for row in rows.itertuples()]
    wide = rows.assign(text=text, k="k = " + rows["k"].astype(str)).pivot_table(
        "text", ["signal", "dataset", "protocol"], "k", aggfunc="first", sort=False
    )
    found = rows.dropna(subset="dimension").groupby(wide.index.names).first()
    wide["dimension"] = pd.Series(
        [
            f"{row.dimension:.3g} ({row.dimension_low:.3g} to {row.dimension_high:.3g})"
            for row in found.itertuples()
        ],
        found.index,
    )
    return formatted(
        "The paper's Table 1",
        "MLE measured here (the paper's value, and the difference), and the signal's dimension with its range."
        " In full: stats/table1.tsv.",
        wide.reset_index(),
    )


def provenance_tables(results: Results) -> Iterator[Table]:
    record = results.provenance
    yield formatted("Versions", "", pd.DataFrame(record["versions"].items(), columns=["software", "version"]))
    if record["embeddings"]:
        yield formatted("Models", "", pd.DataFrame(record["embeddings"]))
    timings = pd.DataFrame.from_dict(record["timings"], orient="index").reset_index(names="stage")
    yield formatted("Timings", "Summed over jobs, without their start-up.", timings)
    if record["sha256"]:
        yield formatted(
            "Input checksums", "", pd.DataFrame(record["sha256"].items(), columns=["file", "SHA-256"])
        )
