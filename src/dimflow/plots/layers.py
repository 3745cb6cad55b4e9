"""Dimension layer by layer."""

import pandas as pd
from matplotlib.lines import Line2D

from dimflow.collect.results import Results
from dimflow.plots.facets import facets
from dimflow.plots.style import GREY, ID_LABEL, PALETTE, Drawing

LOOKS = {"trained": (PALETTE[0], "-"), "untrained": (GREY, "--")}


def _method(results: Results, rows: pd.DataFrame) -> str:
    steps = [step for name in rows["dataset"].unique() for step in results.ran(name, "layers")]
    poolings = {step["options"].get("pooling", "flatten") for step in steps}
    taken = " or ".join(
        {"flatten": "flattened", "mean": "averaged over positions"}[one] for one in sorted(poolings)
    )
    return (
        f"Each layer's activations came from one forward pass, and were {taken}."
        + " Any of over 2,048 values were sketched to that many, by sums with random signs."
        * any(step["sketched"] for step in steps)
        + " The control was the same network with freshly initialised weights."
        * ("untrained" in set(rows["weights"]))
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
            if "ci_low" in line:
                panel.fill_between(
                    line["depth"], line["ci_low"], line["ci_high"], color=colour, alpha=0.2, linewidth=0
                )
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
    caption = "Layer 0 is the patch embedding or stem." + " Bands are 95% intervals." * ("ci_low" in rows)
    if (rows["class"] != "all").any():
        caption += " Single classes have a smaller n than the whole set, which lowers their estimates."
    return Drawing(figure, rows, "Dimension by layer", caption, found, _method(results, rows))
