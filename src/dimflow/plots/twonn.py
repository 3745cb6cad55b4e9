"""The Pareto plot of TwoNN."""

from dimflow.collect.results import Results
from dimflow.plots.facets import facets, how_many, items_of, series_names
from dimflow.plots.style import PALETTE, Drawing

METHOD = "A mixture of dimensions was flagged by a one-sided Gini test of the TwoNN log ratios, at p < 0.01."


def draw(results: Results) -> Drawing:
    rows, summary = results.table("twonn_fit"), results.table("twonn")
    figure, shown = facets(results, rows)
    found = []
    for panel, name, own in shown:
        fits = summary[series_names(results, summary) == name]
        for item, look in items_of(own):
            panel.plot(item["log_mu"], item["minus_log_survival"], ".", color=PALETTE[0], **look)
        dimension, top = fits["posterior"].mean(), own["minus_log_survival"].max()
        panel.plot([0, top / dimension], [0, top], color="black", linewidth=0.8, label=f"d = {dimension:.2f}")
        panel.set(xlabel="log μ", ylabel="-log(1 - F(μ))")
        panel.legend(loc="lower right")
        interval = (
            f" (95% credible interval {fits['credible_low'].iloc[0]:.2f} to"
            f" {fits['credible_high'].iloc[0]:.2f})" * (len(fits) == 1)
        )
        verdict = how_many(fits["mixed"], "mixed dimensions are flagged", "one Pareto law fits")
        found.append(
            f"{name}: posterior mean {dimension:.2f}{interval}, linear fit {fits['linear'].mean():.2f};"
            f" {verdict}."
        )
    caption = (
        "μ is the ratio of the second neighbour's distance to the first's. One dimension gives a straight"
        " line, and a mixture bends below it."
    )
    return Drawing(figure, rows, "TwoNN", caption, found, METHOD)
