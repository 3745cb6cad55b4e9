"""Dimension layer by layer."""

from matplotlib.lines import Line2D

from dimflow.collect.results import Results
from dimflow.plots.facets import facets
from dimflow.plots.style import GREY, ID_LABEL, PALETTE, Drawing

LOOKS = {"trained": (PALETTE[0], "-"), "untrained": (GREY, "--")}
METHOD = (
    "Each layer's activations came from one forward pass; the control was the same network with freshly"
    " initialised weights."
)


def draw(results: Results) -> Drawing:
    rows = results.table("layers")
    figure, shown = facets(results, rows, width=3.6, height=2.7)
    found = []
    for panel, name, own in shown:
        whole = own[own["class"] == "all"]
        for _, line in own[(own["class"] != "all") & (own["weights"] == "trained")].groupby("class"):
            panel.plot(line["depth"], line["id"], color=PALETTE[1], linewidth=0.5, alpha=0.6)
        parts = []
        for weights, line in whole.groupby("weights"):
            colour, dashes = LOOKS[str(weights)]
            panel.plot(line["depth"], line["id"], marker="o", markersize=3, color=colour, linestyle=dashes)
            peak = line.loc[line["id"].idxmax()]
            parts.append(
                f"{weights}, {line['id'].iloc[0]:.1f} at the input, a peak of {peak['id']:.1f} at layer"
                f" {peak['layer']}, and {line['id'].iloc[-1]:.1f} at the output"
            )
        panel.set_xticks(line["depth"], line["layer"].replace({"input": "in", "output": "out"}), fontsize=7)
        panel.set(
            xlabel=f"Layer of {results.model_title(own['representation'].iloc[0])}",
            ylabel=ID_LABEL,
            ylim=(0, None),
        )
        found.append(f"{name} (n = {whole['n'].min():,}): {'; '.join(parts)}.")
    looks = {name: LOOKS[name] for name in rows["weights"].unique()} | (
        {"one class, trained": (PALETTE[1], "-")} if (rows["class"] != "all").any() else {}
    )
    handles = [Line2D([], [], color=colour, linestyle=dashes) for colour, dashes in looks.values()]  # type: ignore[arg-type]
    figure.legend(handles, looks, loc="outside lower center", ncols=3)
    caption = (
        "Layer 0 is the patch embedding or stem. Single classes have a smaller n than the whole set, which"
        " lowers their estimates."
    )
    return Drawing(figure, rows, "Dimension by layer", caption, found, METHOD)
