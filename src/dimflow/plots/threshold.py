"""Theorem 5.1's threshold against simulation."""

from dimflow.plots.facets import log_axis
from dimflow.plots.style import GREY, Drawing, colours, grid, share_with_interval
from dimflow.stats.results import Results


def draw(results: Results) -> Drawing:
    rows = results.table("threshold")
    figure, [(inside, position)] = grid(1, 2, 3.4, 2.8)
    colour = colours(rows["d"])
    for d, line in rows.groupby("d"):
        share_with_interval(inside, line, "multiple", color=colour[d], label=f"d = {d}")
        inside.plot(line["multiple"], line["elekes_bound"], "--", color=colour[d], linewidth=0.8)
        position.plot(line["multiple"], line["convex_position"], "o-", color=colour[d], markersize=3)
    inside.step(
        [rows["multiple"].min(), 1, rows["multiple"].max()],
        [0, 0, 1],
        color="black",
        linestyle=":",
        label="as printed",
    )
    position.axvline(1, color=GREY, linestyle=":")
    position.set(ylabel="Share in convex position", ylim=(-0.03, 1.03))
    for panel in inside, position:
        log_axis(panel, "x")
        panel.set(xlabel="N over the threshold 2^(d/2) / d", title="Points in a ball (simulated)")
    figure.legend(loc="outside right upper", fontsize=7)
    return Drawing(figure, rows)
