"""Dimension layer by layer."""

from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from dimflow.plots.facets import facets
from dimflow.plots.style import GREY, ID_LABEL, PALETTE, Drawing, label_categories
from dimflow.stats.results import Results

LOOKS = {"trained": (PALETTE[0], "-"), "untrained": (GREY, "--")}
MOST_CLASSES, MOST_TICKS = 30, 26


def _curve(panel: Axes, line: pd.DataFrame, **look: Any) -> None:
    """No line joins the input, or a layer that was pooled another way."""
    usual = (
        line["pooling"][line["layer"] != "input"].mode().iloc[0] if (line["layer"] != "input").any() else ""
    )
    panel.plot(
        line["depth"], line["id"].where((line["pooling"] == usual) & (line["layer"] != "input")), **look
    )


def draw(results: Results) -> Drawing:
    rows = results.table("layers")
    figure, shown = facets(results, rows, width=min(7, max(3.6, 0.24 * rows["depth"].max())), height=2.9)
    for panel, _, own in shown:
        classes = own[(own["class"] != "all") & (own["weights"] == "trained")]
        for _, line in list(classes.groupby("class"))[:MOST_CLASSES]:
            _curve(panel, line, color=PALETTE[1], linewidth=0.5, alpha=0.6)
        for weights, line in own[own["class"] == "all"].groupby("weights"):
            colour, dashes = LOOKS[str(weights)]
            _curve(panel, line, color=colour, linestyle=dashes)
            panel.plot(line["depth"], line["id"], "o", markersize=3, color=colour)
            if "ci_low" in line:
                panel.vlines(line["depth"], line["ci_low"], line["ci_high"], color=colour, linewidth=1)
        names, step = line["layer"].replace({"input": "in", "output": "out"}), -(-len(line) // MOST_TICKS)
        label_categories(panel, [name if at % step == 0 else "" for at, name in enumerate(names)])
        panel.tick_params(axis="x", labelsize=7)
        model = own["representation"].iloc[0]
        panel.set(
            xlabel="Layer" + f" of {results.model_title(model)}" * (model != "raw"),
            ylabel=ID_LABEL,
            ylim=(0, None),
        )
    looks = {name: LOOKS[name] for name in rows["weights"].unique()}
    looks |= {"one class, trained": (PALETTE[1], "-")} if (rows["class"] != "all").any() else {}
    if len(looks) > 1:
        handles = [Line2D([], [], color=colour, linestyle=dashes) for colour, dashes in looks.values()]  # type: ignore[arg-type]
        figure.legend(handles, looks, loc="outside lower center", ncols=3)
    return Drawing(figure, rows)
