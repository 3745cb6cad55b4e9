"""The correlation sum and its scaling range."""

from dimflow.plots.facets import facets, items_of, log_axis
from dimflow.plots.style import GREY, PALETTE, Drawing
from dimflow.stats.results import Results


def draw(results: Results) -> Drawing:
    rows = results.table("correlation_curve")
    figure, shown = facets(results, rows)
    for panel, _, own in shown:
        for item, look in items_of(own):
            panel.plot("radius", "share_of_pairs", "o-", data=item, color=GREY, **look)
            panel.plot("radius", "share_of_pairs", "o-", data=item[item["fitted"]], color=PALETTE[0], **look)
        log_axis(panel, "x")
        log_axis(panel, "y")
        panel.set(xlabel="Radius", ylabel="Share of pairs within it")
    return Drawing(figure, rows)
