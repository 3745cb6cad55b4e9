"""A cohort's design: the means of its cells with their intervals, each subject, and each score."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from dimflow.plots.style import (
    GREY,
    ID_LABEL,
    PALETTE,
    Drawing,
    colours,
    label_categories,
    mean_with_interval,
    panels,
)
from dimflow.stats.contrasts import labels_of, trend
from dimflow.stats.results import Results


def draw(results: Results, name: str) -> Drawing:
    about, labels = results.datasets[name], labels_of(results, name)
    rows = (
        results.headline(results.estimates)
        .query("dataset == @name and representation == @results.plainest(@name)")
        .set_index("item")
    )
    subjects, ids = rows["subject"][labels.index], rows["id"][labels.index]
    scores = [column for column in labels if pd.api.types.is_numeric_dtype(labels[column])]
    factors = [one for one in about["design"]["between"] + about["design"]["within"] if one not in scores]
    factors = factors or [one for one in labels if one not in scores]
    # The first of several factors is told by colour, and the others lie along the axis.
    along, hue = (factors[1:], factors[0]) if len(factors) > 1 else (factors, factors[0] if factors else None)
    hues = labels[hue] if hue else pd.Series("", labels.index)
    colour = colours([level for level in about["levels"][hue] if level in set(hues)] if hue else [""])
    cells = (
        labels[along]
        .drop_duplicates()
        .sort_values(along, key=lambda own: own.map(about["levels"][own.name].index))
        if along
        else []
    )
    width = min(12, max(3, 0.45 * len(cells) * (len(colour) if len(factors) > 1 else 1.5)))
    figure, axes = panels(bool(factors) + len(scores), 3, width=width, height=3, sharey=True)
    if factors:
        places = labels[along].agg(", ".join, axis=1)
        _cells(
            axes[0],
            pd.DataFrame({"id": ids, "subject": subjects, "hue": hues, "place": places}),
            list(places[cells.index]),
            colour,
            len(factors) > 1,
        )
        axes[0].set_xlabel(", ".join(along))
    for panel, score in zip(axes[bool(factors) :], scores, strict=True):
        own = (
            pd.DataFrame({"id": ids, "hue": hues})
            .groupby([subjects, labels[score].rename("x"), "hue"])["id"]
            .mean()
            .reset_index()
        )
        _against(panel, own, colour)
        panel.set_xlabel(score)
    axes[0].set_ylabel(f"{ID_LABEL}\n({results.headline_name}, n = {rows['n'].min():,})")
    if len(factors) > 1:
        marks = [axes[0].plot([], "o", color=one)[0] for one in colour.values()]
        figure.legend(marks, list(colour), title=hue, loc="outside right upper")
    figure.suptitle(results.title(name))
    return Drawing(figure, pd.concat([subjects, labels, ids], axis=1).rename_axis("item").reset_index())


def _cells(panel: Axes, rows: pd.DataFrame, places: list[str], colour: dict[str, Any], dodge: bool) -> None:
    room = 0.8 / len(colour) if dodge else 0.8
    for (place, hue), own in rows.groupby(["place", "hue"], sort=False):
        at = places.index(str(place)) + dodge * room * (list(colour).index(str(hue)) - (len(colour) - 1) / 2)
        means = own.groupby("subject")["id"].mean()
        panel.scatter(
            at + room * np.linspace(-0.25, 0.05, len(means)), means, 12, color=colour[str(hue)], linewidths=0
        )
        mean_with_interval(panel, at + room / 4, means)
    label_categories(panel, places)


def _against(panel: Axes, rows: pd.DataFrame, colour: dict[str, Any]) -> None:
    panel.scatter(
        rows["x"], rows["id"], 12, color=[colour.get(hue, PALETTE[0]) for hue in rows["hue"]], linewidths=0
    )
    if rows["subject"].nunique() > 3:
        across, line, low, high = trend(rows)
        panel.plot(across, line, color="black")
        panel.fill_between(across, low, high, color=GREY, alpha=0.2, linewidth=0)
