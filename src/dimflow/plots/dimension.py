"""The reading at each scale, with the noise floor, the estimate and its range."""

from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from dimflow.plots.facets import facets, items_of, log_axis
from dimflow.plots.style import ID_LABEL, PALETTE, Drawing, blank, colours
from dimflow.stats.results import Results


def draw(results: Results) -> Drawing:
    if not results.has("dimension"):
        return blank("No dataset was large enough for a dimension.")
    rows, summaries = results.table("dimension_curve"), results.each("dimension")
    figure, shown = facets(results, rows, height=2.3)
    for panel, name, own in shown:
        colour, found = colours(own["condition"]), summaries[name]
        for item, look in items_of(own):
            # The large scales come from fewer points, whose median may fall a little short.
            panel.plot(
                item["scale"].cummax(), item["id"], "o-", color=colour[item["condition"].iloc[0]], **look
            )
        top = 1.25 * max(own["id"].clip(upper=4 * found["id"].max()).max(), found["id"].max())
        for at, (condition, middle) in enumerate(
            found.groupby("condition", sort=False)[["id", "low", "high"]].median().iterrows()
        ):
            panel.axhline(
                middle["id"], color=colour[condition], linestyle="--", linewidth=1, label=condition or None
            )
            if len(colour) > 6:
                continue
            limits = middle["low"], min(middle["high"], top)
            # Several ranges stand side by side at the right.
            across = (1 - 0.03 * (at + 1), 1 - 0.03 * at) if len(colour) > 1 else (0, 1)
            panel.axhspan(
                *limits, *across, color=colour[condition], alpha=0.15 + 0.2 * (len(colour) > 1), linewidth=0
            )
        noise, left = found["noise"].median(), own["scale"].min() / 1.3
        if noise:
            panel.axvspan(
                left := max(min(left, noise / 1.3), left / 2),
                max(noise, left),
                color="0.88",
                linewidth=0,
                zorder=0,
            )
        log_axis(panel, "x")
        panel.set(
            xlabel="Scale (share of the radius)",
            ylabel=ID_LABEL,
            ylim=(0, top),
            xlim=(left, None),
        )
        if 1 < len(colour) <= 6:
            panel.legend(fontsize=6.5)
    marks = {
        "reading": Line2D([], [], color=PALETTE[0], marker="o", markersize=3),
        "estimate": Line2D([], [], color=PALETTE[0], linestyle="--"),
        "range": Patch(color=PALETTE[0], alpha=0.15),
        "noise": Patch(color="0.88"),
    }
    figure.legend(marks.values(), marks, loc="outside lower center", ncols=4, fontsize=7, columnspacing=1)
    return Drawing(figure, rows)
