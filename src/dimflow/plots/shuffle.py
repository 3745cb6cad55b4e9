"""Recorded and artificial populations side by side, each against its shuffled null."""

from dimflow.collect.results import Results
from dimflow.plots.facets import how_many, listing, series_names
from dimflow.plots.style import GREY, ID_LABEL, PALETTE, Drawing

COLOURS = {"recorded": PALETTE[0], "trained network": PALETTE[1], "simulated": PALETTE[2]}
METHOD = (
    "The shuffled null moved each unit's activity independently in time and across trials. An estimate was"
    " called noise-dominated if it exceeded a third of the null's and the units' private variance spanned"
    " half of the squared neighbourhood radius."
)


def draw(results: Results) -> Drawing:
    rows = results.table("shuffle")
    networks = {network["dataset"] for network in results.provenance["networks"]}
    groups = list(rows.groupby(series_names(results, rows), sort=False))
    figure, [panel] = listing(
        [f"{name} ({own['units'].min()} units, n = {own['n'].min():,})" for name, own in groups]
    )
    found, bars = [], {}
    for at, (name, own) in enumerate(groups):
        about = results.datasets[own["dataset"].iloc[0]]
        origin = (
            "trained network"
            if about["owner"] in networks
            else "simulated"
            if about["simulated"]
            else "recorded"
        )
        bars[origin] = panel.barh(at, own["id"].mean(), 0.6, color=COLOURS[origin])
        [null] = panel.plot(own["shuffled"].mean(), at, "D", color=GREY, markersize=4)
        verdict = how_many(own["noise_dominated"], "noise-dominated", "not noise-dominated")
        found.append(
            f"{name}: {own['id'].mean():.1f} against {own['shuffled'].mean():.1f} when shuffled; {verdict}."
        )
    panel.set_xlabel(ID_LABEL)
    figure.legend([*bars.values(), null], [*bars, "shuffled"], loc="outside lower center", ncols=4)
    matched = rows["units"].nunique() == rows["n"].nunique() == 1
    caption = (
        "All have the same number of units and points."
        if matched
        else "Units or n differ, so compare each bar only with its own null."
    )
    return Drawing(figure, rows, "Populations against shuffled units", caption, found, METHOD)
