"""Each text's own dimension against its length."""

from dimflow.plots.facets import facets
from dimflow.plots.style import ID_LABEL, PALETTE, Drawing, blank
from dimflow.stats.results import Results


def draw(results: Results) -> Drawing:
    if not results.has("per_text"):
        return blank("No representation has tokens.")
    figure, shown = facets(results, rows := results.table("per_text"))
    for panel, _, own in shown:
        panel.scatter(own["n"], own["id"], 8, color=PALETTE[0], alpha=0.6, linewidths=0)
        panel.set(xlabel="Tokens in the text", ylabel=ID_LABEL)
    return Drawing(figure, rows)
