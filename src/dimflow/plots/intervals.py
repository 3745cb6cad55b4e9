"""Each estimate with its 95% interval."""

import numpy as np

from dimflow.collect.results import Results
from dimflow.estimators.catalog import ESTIMATORS
from dimflow.plots.facets import listing, series_names
from dimflow.plots.style import ID_LABEL, PALETTE, Drawing, blank

METHOD = (
    "95% intervals come from 12 random splits into disjoint halves (by blocks of time or by trial, where"
    " those apply), and cover sampling error but not bias."
)


def draw(results: Results) -> Drawing:
    if not results.has("intervals"):
        return blank("Intervals", "No dataset was large enough for an interval.")
    rows = results.table("intervals")
    names = series_names(results, rows, by_condition=True) + rows["n"].map(" (n = {:,})".format)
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
    caption = (
        "One mark for each item, in the order of the config; rows of different n are not comparable. "
        "Orange triangles were still rising with n."
    )
    first = rows[
        (rows["estimator"] == rows["estimator"].iloc[0])
        & (rows.groupby(names)["item"].transform("nunique") == 1)
    ]
    found = [
        f"{names[row.Index]}: {row.id:.2f} (95% CI {row.ci_low:.2f} to {row.ci_high:.2f})."
        for row in first.itertuples()
    ]
    widths = (rows["ci_high"] - rows["ci_low"]) / rows["id"] / 2
    found.append(
        f"Over all {len(rows)} estimates, the interval is ±{widths.median():.1%} at the median and"
        f" ±{widths.max():.1%} at most."
    )
    return Drawing(figure, rows, "Intervals", caption, found, METHOD)
