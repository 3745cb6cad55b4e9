"""Layers, checkpoints, comparisons, single samples, and brains beside networks."""

import pandas as pd

from dimflow.core.errors import counted, in_words, listed
from dimflow.core.pooling import POOLINGS
from dimflow.paper.claims import verdict
from dimflow.paper.title import CLAIM, judge_title
from dimflow.report.sections.section import Section
from dimflow.stats.results import Results

# A few values that hold this share of a layer's variance decide its distances.
DOMINATED = 0.5
MOST_LINES = 20


def profile(line: pd.DataFrame) -> str:
    """The first layer, the highest and the last."""
    if (line := line.dropna(subset="id")).empty:
        return "no dimension at any layer"
    places = dict.fromkeys([line.index[0], peak := line["id"].idxmax(), line.index[-1]])
    names = line["layer"].map(
        lambda name: f"the {name}" if name in ("input", "output", "logits") else f"layer {name}"
    )
    return in_words(
        f"{'a peak of ' if at == peak else ''}{line['id'][at]:.1f} at {names[at]}" for at in places
    )


def layers(results: Results) -> Section:
    rows, found = results.table("layers"), []
    for name, own in results.each("layers").items():
        whole = own[own["class"] == "all"]
        parts = "; ".join(f"{weights}, {profile(line)}" for weights, line in whole.groupby("weights"))
        text, trained = f"{name} (n = {whole['n'].max():,}): {parts}.", whole[whole["weights"] == "trained"]
        if len(dominated := trained["layer"][(trained["top_share"] > DOMINATED) & (trained["width"] >= 200)]):
            text += (
                f" At layer {listed(dominated)}, 0.5% of the values hold over half of the variance, which lowers the"
                " estimate."
            )
        if len(lacking := trained["layer"][trained["id"].isna()]):
            text += f" At layer {listed(lacking)}, the stimuli differ too little for an estimate."
        found.append(text)
    caption = "Layer 0 is the embedding of tokens or patches, or the stem. Lines join layers that were pooled alike."
    caption += " Bars are 95% intervals." * ("ci_low" in rows)
    if (rows["class"] != "all").any():
        caption += " Single classes have a smaller n than the whole set, which lowers their estimates."
    steps = [step for name in rows["dataset"].unique() for step in results.ran(name, "layers")]
    taken = " or ".join(sorted({POOLINGS[step["pooling"]] for step in steps}, reverse=True))
    method = f"Each layer's activations came from one forward pass, and were {taken}."
    if any(step["sketched"] for step in steps):
        method += " The widest were sketched to fewer values, by sums with random signs."
    if "untrained" in set(rows["weights"]):
        method += " The control was the same network with freshly initialised weights."
    return Section("Dimension by layer", caption, found, method)


def checkpoints(results: Results) -> Section:
    rows = results.headline(results.table("checkpoints"))
    found = [
        f"{' '.join(filter(None, keys))}: from {own['id'].iloc[0]:.1f} at {own['name'].iloc[0]} to"
        f" {own['id'].iloc[-1]:.1f} at {own['name'].iloc[-1]}."
        for keys, own in rows.groupby(["dataset", "condition", "model"], sort=False)
    ]
    return Section(
        "Dimension by checkpoint",
        "The estimate of each checkpoint's embedding, with any 95% intervals.",
        found,
    )


def compare(results: Results) -> Section:
    found = []
    for row in results.table("compare").head(MOST_LINES).itertuples():
        ways = f", imbalance {row.imbalance_ab:.2f} one way and {row.imbalance_ba:.2f} back" * bool(
            pd.notna(row.imbalance_ab)
        )
        alone = f" {counted(row.unpaired, 'row')} had no partner." * bool(row.unpaired)
        found.append(
            f"{row.a} and {row.b}, on {row.n:,} stimuli: overlap {row.overlap:.2f}{ways}, CKA"
            f" {row.cka:.2f}.{alone}"
        )
    return Section(
        "Representations compared",
        "Overlap and CKA are 1 for equal representations. The imbalance is 0 where the first predicts the"
        " second's neighbours, and 1 where it says nothing.",
        found,
        "Representations were compared by neighbourhood overlap (Doimo et al., 2020), information imbalance"
        " (Glielmo et al., 2022) and linear CKA (Kornblith et al., 2019).",
    )


def axis(results: Results) -> Section:
    holds, evidence = judge_title(rows := results.table("one_axis"))
    return Section(
        "One axis",
        "Medians over items. Bars are the range of the signal's dimension, with a tick at its value."
        + " The numbers of units differ; 'units' evens them out." * (rows["units"].nunique() > 1),
        [f"{CLAIM}: {verdict(holds)}. {evidence}"],
        f"For one axis, every dataset was drawn down to {rows['n'].iloc[0]:,} points, and set against its own"
        " units shuffled apart.",
    )


def local(results: Results) -> Section:
    found = []
    for name, own in results.each("local").items():
        names, values = (
            (
                own["name"].where(own["name"] != "", own["row"].map("row {}".format))
                if "name" in own
                else own["row"].map("row {}".format)
            ),
            own["id"].dropna(),
        )
        found.append(
            f"{name}: median {values.median():.1f}, from {values.min():.1f} at {names[values.idxmin()]} to"
            f" {values.max():.1f} at {names[values.idxmax()]}."
        )
    return Section(
        "Dimension at each sample", "A single estimate scatters by about 1 / sqrt(k) of its value.", found
    )


def per_text(results: Results) -> Section:
    found = [
        f"{name}: median {own['id'].median():.1f} over {counted(own['id'].count(), 'text')}."
        + f" {own['id'].isna().sum()} had too few tokens." * bool(own["id"].isna().any())
        for name, own in (results.each("per_text") if results.has("per_text") else {}).items()
    ]
    return Section(
        "Dimension of each text",
        "Each point is a text. Estimates rise with length, so compare texts of like length.",
        found or ["No representation has tokens."],
    )
