"""The Pareto plot of TwoNN."""

from dimflow.plots.facets import facets, items_of
from dimflow.plots.style import PALETTE, Drawing
from dimflow.stats.results import Results


def draw(results: Results) -> Drawing:
    rows, summary = results.table("twonn_fit"), results.table("twonn")
    figure, shown = facets(results, rows)
    for panel, name, own in shown:
        fits = summary[results.series(summary) == name]
        for item, look in items_of(own):
            panel.plot(item["log_mu"], item["minus_log_survival"], ".", color=PALETTE[0], **look)
        dimension, top = fits["posterior"].mean(), own["minus_log_survival"].max()
        panel.plot([0, top / dimension], [0, top], color="black", linewidth=0.8, label=f"d = {dimension:.2f}")
        panel.set(xlabel="log μ", ylabel="-log(1 - F(μ))")
        panel.legend(loc="lower right")
    return Drawing(figure, rows)
