"""The loss of a projection onto the leading principal components."""

from dimflow.plots.facets import facets, items_of, log_axis
from dimflow.plots.style import GREY, PALETTE, Drawing
from dimflow.stats.results import Results

FLOOR = 1e-6


def draw(results: Results) -> Drawing:
    rows, summary = results.table("pca_curve"), results.table("pca")
    figure, shown = facets(results, rows)
    for panel, name, own in shown:
        for item, look in items_of(own):
            panel.plot(item["components"], item["loss"].clip(lower=FLOOR), "o-", color=PALETTE[0], **look)
        fits = summary[results.series(summary) == name]
        panel.axhline(max(1 - fits["variance"].iloc[0], FLOOR), color=GREY, linestyle=":")
        log_axis(panel, "x")
        log_axis(panel, "y")
        panel.set(xlabel="Components kept", ylabel="Share of variance lost")
    return Drawing(figure, rows)
