"""Hidalgo's components."""

import pandas as pd
from matplotlib.axes import Axes

from dimflow.plots.style import GREY, ID_LABEL, PALETTE, Drawing, grid
from dimflow.stats.results import Results


def draw(results: Results) -> Drawing:
    summary, points = results.table("hidalgo"), results.table("hidalgo_points")
    related = results.table("hidalgo_covariate") if results.has("hidalgo_covariate") else summary[:0]
    groups = list(results.each("hidalgo").items())
    figure, axes = grid(len(groups), 2 + (len(related) > 0), 2.9, 2.7)
    for row, (name, every) in zip(axes, groups, strict=True):
        keys = every[["dataset", "representation", "item"]][:1]
        own, shown, covariate = (table.merge(keys) for table in (every, points, related))
        name = (
            f"{name}, {keys['item'].iloc[0]} (the first of {every['item'].nunique()})"
            if every["item"].nunique() > 1
            else name
        )
        colour = [PALETTE[at % len(PALETTE)] for at in own["component"]]
        if "pc1" in shown:
            tints = [
                "0.8" if unsure else colour[at]
                for at, unsure in zip(shown["component"], shown["uncertain"], strict=True)
            ]
            row[0].scatter(shown["pc1"], shown["pc2"], 2, tints, linewidths=0, rasterized=True)
        row[0].set(title=name, xlabel="First principal axis", ylabel="Second principal axis")
        row[1].bar(own["component"], own["id"], color=colour)
        row[1].vlines(own["component"], own["credible_low"], own["credible_high"], color="black")
        row[1].set(xticks=own["component"], xlabel="Component", ylabel=ID_LABEL)
        if len(covariate):
            _draw_covariate(row[2], covariate, colour)
        elif len(row) > 2:
            row[2].remove()
    return Drawing(figure, summary)


def _draw_covariate(panel: Axes, rows: pd.DataFrame, colour: list[str]) -> None:
    tints = [GREY if at < 0 else colour[at] for at in rows["component"]]
    if "median" in rows and rows["median"].notna().all():
        panel.vlines(rows["component"], rows["low"], rows["high"], tints)
        panel.scatter(rows["component"], rows["median"], 20, tints)
        panel.set_ylabel(rows["covariate"].iloc[0])
    else:
        panel.bar_label(
            panel.bar(rows["component"], rows["share"], color=tints),
            rows["commonest"].astype(str).tolist(),
            fontsize=7,
        )
        panel.set(ylabel=f"Share of the commonest {rows['covariate'].iloc[0]}", ylim=(0, 1.1))
    panel.set_xticks(rows["component"], ["?" if at < 0 else str(at) for at in rows["component"]])
    panel.set_xlabel("Component")
