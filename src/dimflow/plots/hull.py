"""How often held-out points are interpolated."""

from dimflow.collect.results import Results
from dimflow.plots.facets import facets, log_axis
from dimflow.plots.style import GREY, PALETTE, Drawing, share_with_interval

METHOD = (
    "Held-out points were tested exactly for membership of the others' convex hull, along the others' leading"
    " principal components."
)


def draw(results: Results) -> Drawing:
    rows = results.table("hull")
    figure, shown = facets(results, rows)
    found = []
    for panel, name, own in shown:
        means = own.groupby("components", as_index=False)[["inside", "ci_low", "ci_high"]].mean()
        dimension = own["id"].mean()
        share_with_interval(panel, means, "components", color=PALETTE[0])
        panel.axvline(dimension, color=GREY, linestyle=":")
        log_axis(panel, "x")
        panel.set_xlabel("Principal components")
        nearest = means.loc[(means["components"] - dimension).abs().idxmin()]
        found.append(
            f"{name}: along {nearest['components']:.0f} components, the nearest to its dimension of"
            f" {dimension:.1f}, {nearest['inside']:.0%} of held-out points are inside."
        )
    return Drawing(
        figure,
        rows,
        "Interpolation of held-out points",
        "Bars are 95% binomial intervals; the dotted line is the intrinsic dimension.",
        found,
        METHOD,
    )
