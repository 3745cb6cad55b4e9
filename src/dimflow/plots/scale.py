"""Dimension against scale."""

from matplotlib.lines import Line2D

from dimflow.collect.results import Results
from dimflow.plots.facets import facets, how_many, items_of, log_axis, series_names
from dimflow.plots.style import ID_LABEL, Drawing, colours

METHOD = (
    "Scale dependence was measured by decimation and by Gride; a plateau is the longest run of at least three"
    " steps that stays within 10% while the scale grows by 30% or more."
)


def draw(results: Results) -> Drawing:
    rows, summary = results.table("scale_curve"), results.table("scale")
    figure, shown = facets(results, rows)
    colour, found = colours(rows["method"]), []
    for panel, name, own in shown:
        for item, look in items_of(own):
            for method, line in item.groupby("method"):
                panel.plot(line["scale"], line["id"], "o-", color=colour[method], **look)
                flat = line[line["in_plateau"]]
                panel.plot(flat["scale"], flat["id"], color=colour[method], linewidth=6, alpha=0.25)
        log_axis(panel, "x")
        panel.set(xlabel="Neighbour distance", ylabel=ID_LABEL, ylim=(0, 1.1 * own["id"].max()))
        parts = []
        for method, fits in summary[series_names(results, summary) == name].groupby("method"):
            plateau = how_many(fits["plateau"], f"a plateau at {fits['id'].mean():.2f}", "no plateau")
            parts.append(
                f"{method} runs from {fits['id_at_smallest'].mean():.1f} to"
                f" {fits['id_at_largest'].mean():.1f}, with {plateau}"
            )
        found.append(f"{name}: {'; '.join(parts)}.")
    figure.legend(
        [Line2D([], [], color=value) for value in colour.values()],
        colour,
        loc="outside lower center",
        ncols=2,
    )
    return Drawing(
        figure,
        rows,
        "Dimension against scale",
        "Noise raises the estimate at small scales. Shading marks a plateau.",
        found,
        METHOD,
    )
