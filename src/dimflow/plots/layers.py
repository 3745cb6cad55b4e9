"""Dimension layer by layer."""

from matplotlib.lines import Line2D

from dimflow.plots.facets import facets
from dimflow.plots.style import GREY, ID_LABEL, PALETTE, Drawing
from dimflow.stats.results import Results

LOOKS = {"trained": (PALETTE[0], "-"), "untrained": (GREY, "--")}


def draw(results: Results) -> Drawing:
    rows = results.table("layers")
    figure, shown = facets(results, rows, width=3.6, height=2.7)
    for panel, _, own in shown:
        whole = own[own["class"] == "all"]
        for _, line in own[(own["class"] != "all") & (own["weights"] == "trained")].groupby("class"):
            panel.plot(line["depth"], line["id"], color=PALETTE[1], linewidth=0.5, alpha=0.6)
        for weights, line in whole.groupby("weights"):
            colour, dashes = LOOKS[str(weights)]
            panel.plot(line["depth"], line["id"], marker="o", markersize=3, color=colour, linestyle=dashes)
            if "ci_low" in line:
                panel.fill_between(
                    line["depth"], line["ci_low"], line["ci_high"], color=colour, alpha=0.2, linewidth=0
                )
        panel.set_xticks(line["depth"], line["layer"].replace({"input": "in", "output": "out"}), fontsize=7)
        panel.set(
            xlabel=f"Layer of {results.model_title(own['representation'].iloc[0])}",
            ylabel=ID_LABEL,
            ylim=(0, None),
        )
    looks = {name: LOOKS[name] for name in rows["weights"].unique()} | (
        {"one class, trained": (PALETTE[1], "-")} if (rows["class"] != "all").any() else {}
    )
    handles = [Line2D([], [], color=colour, linestyle=dashes) for colour, dashes in looks.values()]  # type: ignore[arg-type]
    figure.legend(handles, looks, loc="outside lower center", ncols=3)
    return Drawing(figure, rows)
