"""Dimension by region."""

import numpy as np

from dimflow.collect.results import Results
from dimflow.plots.facets import facets, how_many
from dimflow.plots.style import GREY, ID_LABEL, PALETTE, Drawing, label_categories

METHOD = "Regions were compared on random subsets of the same number of units, at the same n."


def draw(results: Results) -> Drawing:
    rows = results.table("regions")
    figure, shown = facets(results, rows)
    found = []
    for panel, name, own in shown:
        regions = own.groupby("region", sort=False)
        means, at = regions[["id", "low", "high", "shuffled"]].mean(), np.arange(regions.ngroups)
        panel.bar(at, means["id"], 0.6, color=PALETTE[0], alpha=0.6)
        panel.vlines(at, means["low"], means["high"], color="black")
        panel.plot(at, means["shuffled"], "D", color=GREY, markersize=4)
        if own["item"].nunique() > 1:
            panel.plot(
                at,
                own.pivot(index="region", columns="item", values="id").loc[means.index],
                ".-",
                color="0.3",
                linewidth=0.3,
                markersize=2,
            )
        label_categories(panel, list(means.index))
        panel.set(xlabel=f"Region ({own['units'].min()} units each)", ylabel=ID_LABEL)
        parts = [
            f"{region} {part['id'].mean():.1f}"
            f" ({how_many(part['noise_dominated'], 'noise-dominated', 'not noise-dominated')})"
            for region, part in regions
        ]
        found.append(f"{name}, at {own['units'].min()} units and n = {own['n'].min():,}: {'; '.join(parts)}.")
    caption = (
        "Bars are means, black lines span the subsets of units, thin lines are items, and diamonds are the"
        " shuffled null."
    )
    return Drawing(figure, rows, "Dimension by region", caption, found, METHOD)
