"""Dimension against scale."""

from matplotlib.lines import Line2D

from dimflow.plots.facets import facets, items_of, log_axis
from dimflow.plots.style import ID_LABEL, Drawing, colours
from dimflow.stats.results import Results


def draw(results: Results) -> Drawing:
    rows = results.table("scale_curve")
    figure, shown = facets(results, rows)
    colour = colours(rows["method"])
    for panel, _, own in shown:
        for item, look in items_of(own):
            for method, line in item.groupby("method"):
                panel.plot(line["scale"], line["id"], "o-", color=colour[method], **look)
                flat = line[line["in_plateau"]]
                panel.plot(flat["scale"], flat["id"], color=colour[method], linewidth=6, alpha=0.25)
        log_axis(panel, "x")
        panel.set(xlabel="Neighbour distance", ylabel=ID_LABEL, ylim=(0, 1.1 * own["id"].max()))
    figure.legend(
        [Line2D([], [], color=value) for value in colour.values()],
        colour,
        loc="outside lower center",
        ncols=2,
    )
    return Drawing(figure, rows)
