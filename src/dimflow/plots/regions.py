"""Dimension by region."""

import numpy as np

from dimflow.plots.facets import facets
from dimflow.plots.style import GREY, ID_LABEL, PALETTE, Drawing, label_categories
from dimflow.stats.results import Results


def draw(results: Results) -> Drawing:
    rows = results.table("regions")
    figure, shown = facets(results, rows)
    for panel, _, own in shown:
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
    return Drawing(figure, rows)
