"""Recordings, populations and networks on one axis."""

from matplotlib.lines import Line2D

from dimflow.plots.facets import listing, log_axis
from dimflow.plots.style import GREY, ID_LABEL, PALETTE, Drawing
from dimflow.stats.results import Results

COLOURS = {"brain": PALETTE[0], "network": PALETTE[1], "simulated": PALETTE[2], "other": PALETTE[4]}
MOST_ROWS = 120


def draw(results: Results) -> Drawing:
    rows = results.table("one_axis")
    shown = rows.head(MOST_ROWS).reset_index()
    parts = shown["condition"] + shown["layer"].map(lambda layer: layer and f"layer {layer}")
    figure, [panel] = listing(list(results.series(shown) + parts.map(lambda part: part and f", {part}")))
    colour = shown["origin"].map(COLOURS.get).tolist()
    panel.hlines(shown.index, shown["low"], shown["high"], colour, linewidth=5, alpha=0.3)
    panel.scatter(shown["dimension"], shown.index, 40, colour, "|")
    panel.scatter(shown["id"], shown.index, 12, "black")
    panel.scatter(shown["shuffled"], shown.index, 12, GREY, "D")
    log_axis(panel, "x")
    units = f", {shown['units'].iloc[0]:.0f} units" * (shown["units"].nunique() == 1)
    panel.set_xlabel(f"{ID_LABEL} (n = {shown['n'].iloc[0]:,}{units})")
    panel.grid(axis="y", color="0.95")
    panel.set_axisbelow(True)
    marks = {
        f"range, {name}": Line2D([], [], color=COLOURS[name], linewidth=5, alpha=0.3)
        for name in shown["origin"].unique()
    }
    marks |= {
        "dimension": Line2D([], [], color=GREY, marker="|", markersize=6, linestyle=""),
        "estimate": Line2D([], [], color="black", marker="o", markersize=3, linestyle=""),
        "shuffled": Line2D([], [], color=GREY, marker="D", markersize=3, linestyle=""),
    }
    figure.legend(marks.values(), marks, loc="outside lower center", ncols=3, fontsize=7)
    return Drawing(figure, rows)
