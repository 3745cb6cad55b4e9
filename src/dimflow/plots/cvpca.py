"""The spectrum of the variance that repeats have in common."""

from dimflow.plots.facets import facets, items_of, log_axis
from dimflow.plots.style import GREY, PALETTE, Drawing
from dimflow.stats.results import Results


def draw(results: Results) -> Drawing:
    figure, shown = facets(results, rows := results.table("cvpca_curve"))
    for panel, _, own in shown:
        for item, look in items_of(own[own["signal_variance"] > 0]):
            panel.plot("rank", "signal_variance", "o-", data=item, color=GREY, **look)
            panel.plot("rank", "signal_variance", "o", data=item[item["fitted"]], color=PALETTE[0], **look)
        if (own["signal_variance"] > 0).any():
            log_axis(panel, "x")
            log_axis(panel, "y")
        panel.set(xlabel="Component", ylabel="Signal variance")
    return Drawing(figure, rows)
