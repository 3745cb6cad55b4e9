"""Recorded and artificial populations side by side, each against its shuffled null."""

from dimflow.plots.facets import listing
from dimflow.plots.style import GREY, ID_LABEL, PALETTE, Drawing
from dimflow.stats.results import Results

COLOURS = {"recorded": PALETTE[0], "trained network": PALETTE[1], "simulated": PALETTE[2]}


def draw(results: Results) -> Drawing:
    rows = results.table("shuffle")
    networks = {network["dataset"] for network in results.provenance["networks"]}
    groups = list(results.each("shuffle").items())
    figure, [panel] = listing(
        [f"{name} ({own['units'].min()} units, n = {own['n'].min():,})" for name, own in groups]
    )
    bars = {}
    for at, (_, own) in enumerate(groups):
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
    panel.set_xlabel(ID_LABEL)
    figure.legend([*bars.values(), null], [*bars, "shuffled"], loc="outside lower center", ncols=4)
    return Drawing(figure, rows)
