"""How often held-out points are interpolated."""

from dimflow.plots.facets import facets, log_axis
from dimflow.plots.style import GREY, PALETTE, Drawing, share_with_interval
from dimflow.stats.results import Results


def draw(results: Results) -> Drawing:
    rows = results.table("hull")
    figure, shown = facets(results, rows)
    for panel, _, own in shown:
        means = own.groupby("components", as_index=False)[["inside", "ci_low", "ci_high"]].mean()
        dimension = own["id"].mean()
        share_with_interval(panel, means, "components", color=PALETTE[0])
        panel.axvline(dimension, color=GREY, linestyle=":")
        log_axis(panel, "x")
        panel.set_xlabel("Principal components")
    return Drawing(figure, rows)
