"""Dimension against the number of neighbours, for every dataset."""

from itertools import cycle
from typing import Any

from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from dimflow.estimators.catalog import ESTIMATORS
from dimflow.plots.style import ID_LABEL, MOST_IN_A_LEGEND, Drawing, colours, panels
from dimflow.stats.results import Results

DASHES = ("-", "--", ":", "-.")
MARKERS = "os^Dv"


def draw(results: Results) -> Drawing:
    rows = results.table("conditions").query("k > 0")
    names = list((rows := rows[rows["dataset"].isin(results.names(band=""))])["dataset"].unique())
    looks: dict[str, dict[str, Any]] = {
        estimator: {"linestyle": dashes, "marker": marker, "markersize": 2.5}
        for estimator, dashes, marker in zip(rows["estimator"].unique(), cycle(DASHES), cycle(MARKERS))
    }
    figure, axes = panels(len(names), width=2.9, height=2.4)
    for panel, name in zip(axes, names, strict=True):
        shown = rows[rows["dataset"] == name]
        series = shown["condition"].where(shown["condition"] != "", shown["representation"])
        colour = colours(series)
        for (label, estimator), line in shown.groupby([series, "estimator"], sort=False):
            panel.plot(line["k"], line["mean"], color=colour[label], **looks[estimator])
        for truth in results.datasets[name]["true_dimensions"].values():
            panel.axhline(truth, color="0.8", zorder=0)
        if 1 < len(colour) <= MOST_IN_A_LEGEND:
            low, high = panel.get_ylim()
            panel.set_ylim(low, high + (high - low) * 0.14 * min(4, -(-len(colour) // 2)))
            handles = [Line2D([], [], color=value) for value in colour.values()]
            panel.legend(
                handles,
                colour,
                fontsize=6.5,
                ncols=2,
                loc="upper right",
                handlelength=1,
                columnspacing=0.8,
                borderaxespad=0,
            )
        panel.set(
            title=f"{results.title(name)}\nn = {shown['n'].min():,}", xlabel="Neighbours k", ylabel=ID_LABEL
        )
        panel.xaxis.set_major_locator(MaxNLocator(5, integer=True, steps=[1, 2, 5, 10]))
    handles = [Line2D([], [], color="0.2", **look) for look in looks.values()]
    figure.legend(
        handles,
        [ESTIMATORS[name].title for name in looks],
        loc="outside lower center",
        ncols=len(axes) + 2,
        handlelength=3,
    )
    return Drawing(figure, rows)
