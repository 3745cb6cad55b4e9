"""The sentences that open the report, all computed from the tables."""

from collections.abc import Iterator

import pandas as pd

from dimflow.paper import evidence as wording
from dimflow.stats.results import Results

# Beyond this many pairs, only those that differ are spelt out.
PAIRS_IN_FULL = 3
MOST_NOTES, MOST_PAIRS = 40, 10


def findings(results: Results) -> dict[str, list[str]]:
    """Sentences under the heading of what they are about."""
    found = {}
    if results.has("claims"):
        counts = results.table("claims")["verdict"].value_counts()
        tally = ", ".join(
            f"{counts.get(verdict, 0)} {verdict}" for verdict in ("supported", "not supported", "not tested")
        )
        found["The paper's claims"] = [f"Of {counts.sum()} checks: {tally}. Each is listed below."]
    if results.has("spread"):
        spreads = results.headline(results.table("spread")).query("measure == 'cv'")
        found["Across image sets"] = list(map(wording.spread, spreads.itertuples()))
    for name in results.names(band=""):
        protocol = f", {results.protocol(name)}" if results.protocol(name) else ""
        found[results.title(results.datasets[name]["origin"]) + protocol] = list(_about(results, name))
    return found


def _by_part(results: Results, name: str, rows: pd.DataFrame, form: str) -> str:
    """One phrase for each representation and condition."""
    parts = []
    for row in rows.to_dict("records"):
        truth = results.datasets[name]["true_dimensions"].get(row["condition"])
        model = results.model_title(row["representation"]) if rows["representation"].nunique() > 1 else ""
        label = f"{model} {row['condition']}".strip()
        parts.append(
            f"{label} {form.format(**row)}".strip() + (f" (true dimension {truth})" if truth else "")
        )
    return "; ".join(parts)


def _about(results: Results, name: str) -> Iterator[str]:
    if results.has("dimension") and len(found := results.table("dimension").query("dataset == @name")):
        middles = found.groupby(["representation", "condition"], sort=False)[["id", "low", "high"]].median()
        how = " (medians)" * (len(middles) < len(found))
        parts = _by_part(results, name, middles.reset_index(), "{id:.3g}, range {low:.3g} to {high:.3g}")
        yield f"Dimension of the signal{how}: {parts}."
    rows = results.headline(results.table("conditions")).query("dataset == @name")
    parts = _by_part(results, name, rows, "{mean:.2f}")
    yield f"By {results.headline_name}, at n = {wording.extent(rows['n'], 0)}: {parts}."
    if results.has("effects"):
        yield from map(
            wording.effect, results.headline(results.table("effects")).query("dataset == @name").itertuples()
        )
    if results.has("wilcoxon"):
        tests = results.headline(results.table("wilcoxon")).query("dataset == @name")
        spelt = (
            tests
            if len(tests) <= PAIRS_IN_FULL
            else tests[tests["verdict"].isin(["different", "confounded"])].head(MOST_PAIRS)
        )
        yield from map(wording.comparison, spelt.itertuples())
        for verdict, count in tests.drop(spelt.index)["verdict"].value_counts().items():
            ending = " for any p to pass" if verdict == "too few subjects" else ""
            yield f"{count} of {len(tests)} pairs of conditions: {verdict}{ending}."
    if results.has("explained") and len(parts_of := results.table("explained").query("dataset == @name")):
        first = parts_of.query("estimator == estimator.iloc[0] and null == null.iloc[-1]", engine="python")
        yield from map(wording.explained, first.head(MOST_PAIRS).itertuples())


def cautions(results: Results) -> Iterator[str]:
    notes = results.provenance["notes"]
    yield from (note.removesuffix(".") + "." for note in notes[:MOST_NOTES])
    if len(notes) > MOST_NOTES:
        yield f"provenance.json has {len(notes) - MOST_NOTES:,} more such notes."
    if results.drawn.groupby(results.estimates["dataset"]).max().nunique() > 1:
        yield (
            "The datasets differ in n, and estimates depend on n. Compare two only after giving them the same"
            " 'samples'."
        )
    for table in ("sample_size", "intervals"):
        if results.has(table):
            shares = (
                results.first_estimator(table)
                .groupby(["dataset", "representation"], sort=False)["lower_bound"]
                .mean()
            )
            if rising := [
                name if model == "raw" else f"{name} through {model}"
                for name, model in shares.index[shares >= 0.5]
            ]:
                yield (
                    f"Still rising with n, by over 3% from half of the data to all of it: {', '.join(rising)}."
                    " Either the dimension is higher than n points can resolve, or noise is being counted as"
                    " dimensions. The 'scale' analysis helps to tell which."
                )
                break
    if biased := results.names(temporal="none", band=""):
        yield (
            f"Neighbours in time may bias the estimates of {', '.join(biased)}, which are not corrected for"
            " them."
        )
    if results.has("artefacts"):
        for name, rows in results.table("artefacts").dropna(subset="occipital_alpha").groupby("dataset"):
            alpha = rows.set_index(rows["condition"].str.lower().str.replace(r"[\W_]", "", regex=True))[
                "occipital_alpha"
            ]
            if {"eyesopen", "eyesclosed"} <= set(alpha.index) and alpha["eyesclosed"] < alpha["eyesopen"]:
                yield (
                    f"{name}: occipital alpha is weaker with eyes closed than open. Check whether the labels"
                    " are swapped."
                )
