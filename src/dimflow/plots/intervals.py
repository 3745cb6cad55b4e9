"""Each estimate with its 95% interval."""

import numpy as np

from dimflow.estimators.catalog import ESTIMATORS
from dimflow.plots.facets import listing, row_names
from dimflow.plots.style import ID_LABEL, PALETTE, Drawing, blank
from dimflow.stats.results import Results


def draw(results: Results) -> Drawing:
    if not results.has("intervals"):
        return blank("No dataset was large enough for an interval.")
    rows = results.table("intervals")
    names = row_names(results, rows)
    figure, axes = listing(list(names.unique()), rows["estimator"].nunique())
    place = {name: at for at, name in enumerate(names.unique())}
    for panel, (estimator, own) in zip(axes, rows.groupby("estimator", sort=False), strict=True):
        for name, items in own.groupby(names, sort=False):
            at = place[name] + (np.linspace(-0.3, 0.3, len(items)) if len(items) > 1 else 0)
            panel.hlines(
                at,
                items["ci_low"],
                items["ci_high"],
                color=PALETTE[0],
                linewidth=1.2 if len(items) == 1 else 0.6,
            )
            for rising, marker in (False, "o"), (True, ">"):
                shown = (items["lower_bound"] == rising).to_numpy()
                panel.scatter(
                    items["id"][shown],
                    np.broadcast_to(at, len(items))[shown],
                    14 if len(items) == 1 else 4,
                    color=PALETTE[int(rising)],
                    marker=marker,
                    linewidths=0,
                    zorder=3,
                )
        k = f", k = {own['k'].iloc[0]}" if own["k"].iloc[0] else ""
        panel.set(title=ESTIMATORS[str(estimator)].title + k, xlabel=ID_LABEL)
        panel.grid(axis="y", color="0.93")
    return Drawing(figure, rows)
