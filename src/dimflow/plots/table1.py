"""The paper's Table 1 as curves, against the values measured here."""

from typing import Any

from matplotlib.lines import Line2D

from dimflow.plots.style import ID_LABEL, Drawing, colours, panels
from dimflow.stats.results import Results

DASHES: dict[str, Any] = {"as published": "-", "corrected": "--"}
TITLES = {"ieeg": "iEEG", "eeg": "EEG"}


def draw(results: Results) -> Drawing:
    rows = results.table("table1")
    signals = list(rows["signal"].unique())
    figure, axes = panels(max(1, len(signals)), 3, height=2.3)
    for panel, signal in zip(axes, signals, strict=False):
        shown = rows[rows["signal"] == signal]
        colour = colours(results.datasets[name]["origin"] for name in shown["dataset"])
        panel.plot("k", "paper", "k^:", data=shown.drop_duplicates("k"), markersize=3)
        for (name, protocol), line in shown.groupby(["dataset", "protocol"], sort=False):
            panel.plot(
                line["k"],
                line["id"],
                f"o{DASHES[protocol]}",
                color=colour[results.datasets[name]["origin"]],
                markersize=3,
            )
        title = TITLES.get(signal, signal.replace("_", " ").capitalize())
        simulated = " (simulated)" if results.datasets[name]["simulated"] else ""
        panel.set(
            title=title + simulated,
            xlabel="Neighbours k",
            ylabel=f"{ID_LABEL} (MLE)",
            xticks=shown["k"].unique(),
        )
        panel.set_ylim(
            0, shown[["id", "paper"]].max(axis=None) * (1.1 + 0.15 * len(colour) * (len(colour) > 1))
        )
        if len(colour) > 1:
            panel.legend(
                [Line2D([], [], color=value) for value in colour.values()],
                colour,
                fontsize=6.5,
                loc="upper right",
                borderaxespad=0,
            )
    handles = [Line2D([], [], color="black", marker="^", linestyle=":", markersize=3)]
    handles += [
        Line2D([], [], color="0.5", marker="o", linestyle=dashes, markersize=3) for dashes in DASHES.values()
    ]
    figure.legend(
        handles,
        ["printed in the paper", *(f"measured, {name}" for name in DASHES)],
        loc="outside lower center",
        ncols=min(3, len(axes)),
        handlelength=3,
    )
    return Drawing(figure, rows)
