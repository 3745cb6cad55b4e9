"""Dimension within each class."""

from dimflow.collect.results import Results
from dimflow.plots.facets import facets
from dimflow.plots.style import ID_LABEL, PALETTE, Drawing, label_categories

# More classes than this are drawn in order of their dimension, without names.
MOST_NAMED = 40


def draw(results: Results) -> Drawing:
    rows = results.table("classes")
    figure, shown = facets(results, rows)
    found = []
    for panel, name, own in shown:
        means = own.groupby("class", sort=False)["id"].mean()
        if len(means) <= MOST_NAMED:
            panel.bar(range(len(means)), means, color=PALETTE[0])
            label_categories(panel, list(means.index))
        else:
            panel.stairs(means.sort_values(), fill=True, color=PALETTE[0])
        panel.set(xlabel=f"Class (n = {own['n'].min():,} each)", ylabel=ID_LABEL)
        small = f" {own['classes_too_small'].max()} classes were too small." * bool(
            own["classes_too_small"].max()
        )
        found.append(
            f"{name}: from {means.min():.1f} for class {means.idxmin()} to {means.max():.1f} for class"
            f" {means.idxmax()}.{small}"
        )
    return Drawing(figure, rows, "Dimension by class", "Each class is drawn down to the same n.", found)
