"""The correlation sum and its scaling range."""

from dimflow.collect.results import Results
from dimflow.plots.facets import facets, how_many, items_of, log_axis, series_names
from dimflow.plots.style import GREY, PALETTE, Drawing

METHOD = (
    "The correlation dimension was fitted over the longest range of radii in which the local slope stayed"
    " within 10%."
)


def draw(results: Results) -> Drawing:
    rows, summary = results.table("correlation_curve"), results.table("correlation")
    figure, shown = facets(results, rows)
    found = []
    for panel, name, own in shown:
        for item, look in items_of(own):
            panel.plot("radius", "share_of_pairs", "o-", data=item, color=GREY, **look)
            panel.plot("radius", "share_of_pairs", "o-", data=item[item["fitted"]], color=PALETTE[0], **look)
        log_axis(panel, "x")
        log_axis(panel, "y")
        panel.set(xlabel="Radius", ylabel="Share of pairs within it")
        fits = summary[series_names(results, summary) == name]
        verdict = how_many(~fits["power_law"], "no range has a steady slope", "the slope is steady there")
        found.append(
            f"{name}: {fits['id'].mean():.2f}, for radii of {fits['radius_low'].mean():.3g} to"
            f" {fits['radius_high'].mean():.3g}; {verdict}."
        )
    return Drawing(
        figure, rows, "Correlation dimension", "The dimension is the slope of the blue range.", found, METHOD
    )
