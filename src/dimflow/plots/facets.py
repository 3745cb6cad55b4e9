"""One panel, or one row, for each dataset and representation in a table."""

from collections.abc import Iterator
from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullFormatter

from dimflow.plots.style import MOST_LISTED, grid, panels
from dimflow.stats.results import Results


def facets(
    results: Results, table: pd.DataFrame, **options: Any
) -> tuple[Figure, list[tuple[Axes, str, pd.DataFrame]]]:
    groups = list(table.groupby(results.series(table), sort=False))
    figure, axes = panels(len(groups), 3, **{"width": 2.9} | options)
    for panel, (name, _) in zip(axes, groups, strict=True):
        panel.set_title(str(name))
    return figure, [(panel, str(name), rows) for panel, (name, rows) in zip(axes, groups, strict=True)]


def listing(names: list[str], columns: int = 1) -> tuple[Figure, Any]:
    """Panels that share a list of names down their side."""
    margin = 0.075 * max(map(len, names))
    figure, [axes] = grid(1, columns, 2.4 + (margin + 1) / columns, 1.4 + 0.26 * len(names), sharey=True)
    axes[0].set_yticks(range(len(names)), names)
    axes[0].set_ylim(len(names) - 0.4, -0.6)
    return figure, axes


def items_of(rows: pd.DataFrame) -> Iterator[tuple[pd.DataFrame, dict[str, Any]]]:
    """Each item's rows, with a line style that thins out as they grow many."""
    many = rows["item"].nunique() > 1
    for _, own in rows.groupby("item", sort=False):
        yield own, {"linewidth": 0.6, "alpha": 0.5, "markersize": 1.5} if many else {"markersize": 3}


def log_axis(panel: Axes, which: str) -> None:
    """With plain numbers, since labels are never parsed as mathematics."""
    panel.set(**{f"{which}scale": "log"})
    axis = getattr(panel, f"{which}axis")
    low, high = axis.get_data_interval()
    ratio = high / max(low, axis.get_minpos())
    steps = (1, 1.5, 2, 3, 5, 7) if ratio < 5 else (1, 2, 5) if ratio < 60 else (1,)
    axis.set_major_locator(MaxNLocator(4) if ratio < 2.5 else LogLocator(subs=steps, numticks=7))
    axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
    axis.set_minor_formatter(NullFormatter())


def row_names(results: Results, rows: pd.DataFrame) -> pd.Series:
    """With their conditions, unless those are too many to list."""
    names = results.series(rows, in_full=True)
    return names if names.nunique() <= MOST_LISTED else results.series(rows)
