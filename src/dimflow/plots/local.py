"""How the estimates at single samples are spread."""

from dimflow.plots.facets import facets
from dimflow.plots.style import PALETTE, Drawing
from dimflow.stats.results import Results


def draw(results: Results) -> Drawing:
    figure, shown = facets(results, rows := results.table("local"))
    for panel, _, own in shown:
        values = own["id"].dropna()
        panel.hist(values.clip(upper=values.quantile(0.999)), 40, color=PALETTE[0])
        panel.set(xlabel="Local dimension", ylabel="Samples")
    return Drawing(figure, rows[["dataset", "representation", "item", "row", "id"]])
