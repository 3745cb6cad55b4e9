"""The sentences that open the report, all computed from the tables."""

from collections.abc import Iterator

import pandas as pd

from dimflow.core.errors import counted, listed
from dimflow.paper import evidence as wording
from dimflow.paper.claims import verdict
from dimflow.paper.title import CLAIM, judge_title
from dimflow.report.notes import gathered
from dimflow.report.sections.models import profile
from dimflow.stats.explained import in_spreads
from dimflow.stats.results import Results

# Beyond this many pairs, only those that differ are spelt out.
PAIRS_IN_FULL, MOST_PAIRS, MOST_PARTS = 3, 6, 6
MOST_DATASETS, MOST_NOTES = 40, 12
# Of the terminal's lines, for findings and for cautions.
BRIEF = 20, 6
WIDE_RANGE = 2
FOUND = ["different", "confounded"]


def findings(results: Results) -> dict[str, list[str]]:
    """Sentences under the heading of what they are about."""
    found = {}
    if results.has("claims"):
        counts = results.table("claims")["verdict"].value_counts()
        tally = ", ".join(
            f"{counts.get(name, 0)} {name}" for name in ("supported", "not supported", "not tested")
        )
        found["The paper's claims"] = [f"Of {counts.sum()} checks: {tally}. The report lists each."]
    if results.has("one_axis") and (judged := judge_title(results.table("one_axis")))[0] is not None:
        found["Brains and networks"] = [f"{CLAIM}: {verdict(judged[0])}. {judged[1]}"]
    if results.has("spread"):
        spreads = results.headline(results.table("spread")).query("measure == 'cv'")
        found["Across image sets"] = list(map(wording.spread, spreads.itertuples()))
    for name in (names := results.names(band=""))[:MOST_DATASETS]:
        protocol = f", {results.protocol(name)}" if results.protocol(name) else ""
        found[results.title(results.datasets[name]["origin"]) + protocol] = [
            *_values(results, name),
            *_tests(results, name),
        ]
    return found | (
        {"The rest": [f"{len(names) - MOST_DATASETS} more are in the tables."]}
        if len(names) > MOST_DATASETS
        else {}
    )


def _of(results: Results, table: str, name: str) -> pd.DataFrame:
    return results.table(table).query("dataset == @name") if results.has(table) else pd.DataFrame()


def _by_part(results: Results, name: str, rows: pd.DataFrame, value: str, form: str) -> str:
    """One phrase for each representation and condition, or for the lowest and highest of many."""
    parts, several = [], len(results.datasets[name]["representations"]) > 1 or results.plainest(name) != "raw"
    shown = rows if len(rows) <= MOST_PARTS else rows.sort_values(value).iloc[[0, -1]]
    for row in shown.to_dict("records"):
        truth = results.datasets[name]["true_dimensions"].get(row["condition"])
        label = f"{results.model_title(row['representation']) if several else ''} {row['condition']}".strip()
        parts.append(
            form.format(**row) + f" for {label}" * bool(label) + f" (true dimension {truth})" * bool(truth)
        )
    return "; ".join(parts) if shown is rows else f"from {parts[0]} to {parts[1]}, over {len(rows)} in all"


def _values(results: Results, name: str) -> Iterator[str]:
    if len(found := _of(results, "dimension", name)):
        middles = found.groupby(["representation", "condition"], sort=False)[["id", "low", "high"]].median()
        parts = _by_part(
            results, name, middles.reset_index(), "id", "{id:.3g} (range {low:.3g} to {high:.3g})"
        )
        wide = (middles["high"] > WIDE_RANGE * middles["low"]).any()
        caveat = " With a range so wide, the data does not settle on one dimension." * bool(wide)
        yield f"The signal's dimension is {parts}{', as medians' * (len(middles) < len(found))}.{caveat}"
    rows = results.headline(results.table("conditions")).query("dataset == @name")
    parts = _by_part(results, name, rows, "mean", "{mean:.2f}")
    yield " ".join(
        [
            (
                f"{results.headline_name}{',' * (',' in results.headline_name)} reads {parts}, at n ="
                f" {wording.extent(rows['n'], 0)}."
            ),
            *_caveats(results, name),
        ]
    )
    if not len(profiles := _of(results, "layers", name)):
        return
    for model, layers in profiles.groupby("representation", sort=False):
        if len(line := layers.query("weights == 'trained' and `class` == 'all'").dropna(subset="id")):
            yield f"Through {model} it reads {profile(line)}."


def _caveats(results: Results, name: str) -> Iterator[str]:
    """What could void the estimate."""
    if any(
        len(own := _of(results, table, name)) and own["noise_dominated"].mean() >= 0.5
        for table in ("shuffle", "regions")
    ):
        yield "It is noise-dominated: shuffled units read much the same."
    for own in (own for table in ("sample_size", "intervals") if len(own := _of(results, table, name))):
        rising = (
            own[own["estimator"] == own["estimator"].iloc[0]]
            .groupby("representation", sort=False)["lower_bound"]
            .mean()
            >= 0.5
        )
        if rising.any():
            which = "" if rising.all() else f" for {listed(rising.index[rising])}"
            yield f"It is still rising with n{which}, so the dimension is higher or noise is being counted."
        break
    if results.datasets[name]["temporal"] == "none":
        yield "Neighbours in time may bias it."


def _tests(results: Results, name: str) -> Iterator[str]:
    """What was found comes first, and what was not is summed up."""
    found = set[str]()
    if len(effects := _of(results, "effects", name)):
        effects = results.headline(effects)
        shown, unshown = (
            effects[effects["verdict"].isin(FOUND)],
            effects[effects["verdict"] == "inconclusive"],
        )
        unshown = unshown if len(effects) > 1 else unshown[:0]
        found |= set(shown["contrast"].map(in_spreads))
        yield from map(
            wording.effect, pd.concat([shown, effects.drop([*shown.index, *unshown.index])]).itertuples()
        )
        if len(unshown):
            yield wording.no_effect(unshown)
    if len(tests := _of(results, "wilcoxon", name)):
        tests = results.headline(tests)
        shown = tests[tests["verdict"].isin(FOUND)]
        found |= set(shown["condition_a"] + " - " + shown["condition_b"])
        spelt = tests if len(tests) <= PAIRS_IN_FULL else shown.head(MOST_PAIRS)
        yield from map(wording.comparison, spelt.itertuples())
        for outcome, count in tests.drop(spelt.index)["verdict"].value_counts().items():
            ending = " for any p to pass" if outcome == "too few subjects" else ""
            yield f"{count} of {len(tests)} pairs of conditions: {outcome}{ending}."
    if len(parts := _of(results, "explained", name)):
        first = parts[
            (parts["estimator"] == parts["estimator"].iloc[0]) & (parts["null"] == parts["null"].iloc[-1])
        ]
        first = first[first["contrast"].isin(found)].drop_duplicates(["representation", "contrast"])
        yield from map(wording.explained, first.head(PAIRS_IN_FULL).itertuples())


def in_brief(results: Results) -> str:
    """For a terminal."""
    lines = [
        line for subject, own in findings(results).items() for line in (subject, *(f"  {one}" for one in own))
    ]
    warnings = [f"  {one}" for one in cautions(results)]
    parts = [
        own[:most] + [f"  ... and {counted(len(own) - most, 'more line')} in the report."] * (len(own) > most)
        for own, most in zip((lines, warnings), BRIEF, strict=True)
    ]
    return "\n".join([*parts[0], *["Warnings"] * bool(warnings), *parts[1], ""])


def cautions(results: Results) -> Iterator[str]:
    if results.drawn.groupby(results.estimates["dataset"]).max().nunique() > 1:
        yield (
            "The datasets differ in n, and estimates depend on n. Compare two only after giving them the same"
            " 'samples'."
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
    yield from (notes := gathered(results.provenance["notes"]))[:MOST_NOTES]
    if len(notes) > MOST_NOTES:
        yield f"The table of notes has {len(notes) - MOST_NOTES:,} more."
