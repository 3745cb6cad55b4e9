"""Captions of the figures that show the estimates themselves."""

from dimflow.report.sections.section import Section
from dimflow.stats.results import Results


def conditions(results: Results, origin: str) -> Section:
    about = results.datasets[origin]
    caption = (
        "Each point is a subject; grey lines join one subject's conditions, and black bars are means with 95%"
        " intervals."
    )
    caption += " p is from the paired Wilcoxon test." * (len(about["conditions"]) == 2)
    caption += " Dotted lines are the true dimensions." * bool(about["true_dimensions"])
    return Section(f"Conditions in {results.title(origin)}", caption)


def effects(results: Results, name: str) -> Section:
    caption = (
        "Each point is a subject. Black bars and lines are plain means and fits, with 95% intervals; the tests"
        " also adjust for the other terms."
    )
    return Section(f"The design of {results.title(name)}", caption)


def wilcoxon(results: Results, name: str) -> Section:
    caption = "Two-sided p of the paired Wilcoxon test for each pair of conditions."
    return Section(
        f"Pairwise tests in {results.title(name)}", f"{caption} Blue cells are below {results.alpha:g}."
    )


def bands(results: Results, origin: str) -> Section:
    return Section(
        f"Frequency bands in {results.title(origin)}",
        "Points are subjects and bars are means, with 95% intervals. Bands are thinned differently and so"
        " differ in n: compare conditions within a band.",
    )


def embedding(results: Results) -> Section:
    caption = "Dimension of raw pixels and of each model's embedding."
    caption += " The number on a bar is the compression ratio, raw over embedded."
    if results.has("spread"):
        caption += " Right: the spread across image sets, with 95% intervals from resampling the sets."
    if results.table("compression")["n"].nunique() > 1:
        caption += " The sets differ in n, so compare bars only within a set."
    return Section("Raw against embedded images", caption)


def id_vs_k(results: Results) -> Section:
    caption = (
        "Means over subjects or draws. A small k looks at a finer scale, and each panel has its own axis."
    )
    known = any(about["true_dimensions"] for about in results.datasets.values())
    return Section(
        "Dimension against k", caption + " Grey lines are the true dimensions of simulated data." * known
    )


def table1(results: Results) -> Section:
    return Section(
        "The paper's Table 1",
        "The paper does not give its window length, its sampling of sound or its choice of time points, so"
        " those are inferred; see the methods.",
    )
