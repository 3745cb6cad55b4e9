"""The look that every figure shares, and how one is saved."""

from pathlib import Path
from typing import Any, NamedTuple

import matplotlib
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from scipy.special import stdtrit

from dimflow.stats.results import save_table

ID_LABEL = "Intrinsic dimension"
PALETTE = sns.color_palette("colorblind")
GREY = "0.55"
DOTS_PER_INCH = 300
CHARACTERS_PER_INCH, MOST_PER_INCH = 14, 7
# More conditions than this get no legend, and more rows than this no name each.
MOST_IN_A_LEGEND, MOST_LISTED = 12, 60
# From the config, by label.
CHOSEN_COLOURS: dict[str, str] = {}


def use_theme() -> None:
    sns.set_theme("paper", "ticks", palette=PALETTE)
    matplotlib.rcParams.update(
        {
            "axes.spines.top": False,
            "axes.spines.right": False,
            "legend.frameon": False,
            # Labels come from users, and a '$' in one is not mathematics.
            "text.parse_math": False,
            # Journals ask for text that stays editable.
            "pdf.fonttype": 42,
        }
    )


class Drawing(NamedTuple):
    figure: Figure
    # The numbers that are drawn.
    table: pd.DataFrame


def grid(
    rows: int, columns: int, width: float = 2.6, height: float = 2.5, **options: Any
) -> tuple[Figure, Any]:
    """Sizes are for one panel, in inches."""
    figure = Figure(figsize=(max(width * columns, 3.6), height * rows), layout="constrained")
    return figure, figure.subplots(rows, columns, squeeze=False, **options)


def panels(count: int, most_across: int = 4, **options: Any) -> tuple[Figure, list[Axes]]:
    rows = -(-count // most_across)
    figure, axes = grid(rows, -(-count // rows), **options)
    for spare in axes.flat[count:]:
        spare.remove()
    return figure, list(axes.flat[:count])


def colours(names: Any) -> dict[str, Any]:
    names = list(dict.fromkeys(names))
    usual = PALETTE if len(names) <= len(PALETTE) else sns.color_palette("viridis", len(names))
    return {name: CHOSEN_COLOURS.get(name, colour) for name, colour in zip(names, usual, strict=False)}


def half_width(values: Any) -> Any:
    """Of the 95% interval of a mean, for a series or for each column of a table."""
    return stdtrit(values.count() - 1, 0.975) * values.sem()


def mean_with_interval(axes: Axes, at: float, values: pd.Series) -> None:
    axes.errorbar(
        at, values.mean(), half_width(values), marker="_", markersize=9, color="black", capsize=0, zorder=4
    )


def label_categories(axes: Axes, labels: list[str]) -> None:
    inches = axes.get_position().width * axes.figure.bbox.width / axes.figure.dpi
    if len(labels) > MOST_PER_INCH * inches:
        # Too many to read, so only some are named.
        step = int(len(labels) / (MOST_PER_INCH * inches)) + 1
        labels = [label if at % step == 0 else "" for at, label in enumerate(labels)]
    longest = max(len(line) for label in labels for line in label.split("\n"))
    slanted = longest * len(labels) > CHARACTERS_PER_INCH * inches
    turn: dict[str, Any] = {
        "rotation": 30 if len(labels) < 3 * inches else 60,
        "ha": "right",
        "rotation_mode": "anchor",
    }
    named = [at for at, label in enumerate(labels) if label]
    axes.set_xticks(named, [labels[at] for at in named], **turn if slanted else {})
    axes.set_xlim(-0.5, len(labels) - 0.5)


def share_with_interval(axes: Axes, rows: pd.DataFrame, x: str, **look: Any) -> None:
    reach = [rows["inside"] - rows["ci_low"], rows["ci_high"] - rows["inside"]]
    axes.errorbar(rows[x], rows["inside"], reach, marker="o", markersize=3, elinewidth=0.7, **look)
    axes.set(ylabel="Share inside the hull", ylim=(-0.03, 1.03))


def blank(reason: str) -> Drawing:
    figure = Figure(figsize=(4, 0.5))
    figure.text(0.5, 0.5, reason, ha="center", va="center")
    return Drawing(figure, pd.DataFrame(columns=["dataset"]))


def save(drawing: Drawing, folder: Path, name: str) -> None:
    drawing.figure.savefig(folder / f"{name}.png", dpi=DOTS_PER_INCH)
    # The PDF keeps the layout just made; solving it again is slow, and can fail.
    drawing.figure.set_layout_engine("none")
    drawing.figure.savefig(folder / f"{name}.pdf", metadata={"CreationDate": None})
    save_table(drawing.table, folder / f"{name}.tsv")
