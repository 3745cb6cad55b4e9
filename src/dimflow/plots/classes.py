"""Dimension within each class."""

from dimflow.plots.facets import facets
from dimflow.plots.style import ID_LABEL, PALETTE, Drawing, label_categories
from dimflow.stats.results import Results

# More classes than this are drawn in order of their dimension, without names.
MOST_NAMED = 40


def draw(results: Results) -> Drawing:
    rows = results.table("classes")
    figure, shown = facets(results, rows)
    for panel, _, own in shown:
        means = own.groupby("class", sort=False)["id"].mean()
        if len(means) <= MOST_NAMED:
            panel.bar(range(len(means)), means, color=PALETTE[0])
            label_categories(panel, list(means.index))
        else:
            panel.stairs(means.sort_values(), fill=True, color=PALETTE[0])
        panel.set(xlabel=f"Class (n = {own['n'].min():,} each)", ylabel=ID_LABEL)
    return Drawing(figure, rows)
