"""How alike each pair of representations is."""

from dimflow.plots.facets import listing
from dimflow.plots.style import PALETTE, Drawing
from dimflow.stats.results import Results

MOST_PAIRS = 80


def draw(results: Results) -> Drawing:
    rows = results.table("compare")
    shown = rows.head(MOST_PAIRS).reset_index()
    figure, (overlap, imbalance, cka) = listing(list(shown["a"] + " and " + shown["b"]), 3)
    overlap.barh(shown.index, shown["overlap"], 0.6, color=PALETTE[0])
    cka.barh(shown.index, shown["cka"], 0.6, color=PALETTE[0])
    imbalance.barh(shown.index - 0.17, shown["imbalance_ab"], 0.34, color=PALETTE[0], label="first to second")
    imbalance.barh(shown.index + 0.17, shown["imbalance_ba"], 0.34, color=PALETTE[1], label="second to first")
    for panel, label in (
        (overlap, "Neighbourhood overlap"),
        (imbalance, "Information imbalance"),
        (cka, "Linear CKA"),
    ):
        panel.set(xlabel=label, xlim=(0, 1.1))
    figure.legend(loc="outside lower center", ncols=2, fontsize=7)
    return Drawing(figure, rows)
