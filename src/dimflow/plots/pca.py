"""The loss of a projection onto the leading principal components."""

from dimflow.collect.results import Results
from dimflow.plots.facets import facets, how_many, items_of, log_axis, series_names
from dimflow.plots.style import GREY, PALETTE, Drawing

FLOOR = 1e-6


def draw(results: Results) -> Drawing:
    rows, summary = results.table("pca_curve"), results.table("pca")
    figure, shown = facets(results, rows)
    found = []
    for panel, name, own in shown:
        for item, look in items_of(own):
            panel.plot(item["components"], item["loss"].clip(lower=FLOOR), "o-", color=PALETTE[0], **look)
        fits = summary[series_names(results, summary) == name]
        panel.axhline(max(1 - fits["variance"].iloc[0], FLOOR), color=GREY, linestyle=":")
        log_axis(panel, "x")
        log_axis(panel, "y")
        panel.set(xlabel="Components kept", ylabel="Share of variance lost")
        gap = how_many(
            fits["clear_gap"],
            f"a clear gap after {fits['gap'][fits['clear_gap']].median():.0f}",
            "no clear gap",
        )
        found.append(
            f"{name}: {fits['components'].mean():.0f} components hold {fits['variance'].iloc[0]:.0%} of the"
            f" variance; participation ratio {fits['participation_ratio'].mean():.1f}; {gap}."
        )
    caption = (
        "The dotted line is the variance threshold. A gap is clear where one component's variance is five"
        " times the next's."
    )
    return Drawing(figure, rows, "Projective estimate", caption, found)
