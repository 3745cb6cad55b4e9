"""Raw against embedded dimension: the paper's Figure 1."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from dimflow.plots.style import ID_LABEL, Drawing, colours, grid, label_categories
from dimflow.stats.results import Results


def draw(results: Results) -> Drawing:
    rows = results.headline(results.table("compression"))
    sets = rows.drop_duplicates("dataset").set_index("dataset")
    spreads = (
        results.headline(results.table("spread")).query("measure == 'cv'")
        if results.has("spread")
        else pd.DataFrame()
    )
    colour = colours(["raw", *rows["model"]])
    widths = [max(3.6, 0.45 * len(colour) * len(sets) + 0.8), *([2.0] if len(spreads) else [])]
    figure, [axes] = grid(1, len(widths), sum(widths) / len(widths), 3.2, width_ratios=widths)

    width = 0.8 / len(colour)
    for slot, name in enumerate(colour):
        shown = sets if name == "raw" else rows[rows["model"] == name].set_index("dataset")
        at = sets.index.get_indexer(shown.index) + (slot + 0.5) * width - 0.4
        bars = axes[0].bar(
            at,
            shown["raw" if name == "raw" else "embedded"],
            width,
            color=colour[name],
            label=results.model_title(name),
        )
        if name != "raw":
            axes[0].bar_label(bars, [f"{ratio:.2f}" for ratio in shown["ratio"]], fontsize=7, padding=1)
    equal_n = sets["n"].nunique() == 1
    label_categories(axes[0], [name if equal_n else f"{name}\nn = {n:,}" for name, n in sets["n"].items()])
    size = f", n = {sets['n'].iloc[0]:,}" if equal_n else ""
    axes[0].set(ylabel=ID_LABEL, xlabel="Image set", title=f"{results.headline_name}{size}")
    figure.legend(loc="outside lower center", ncols=max(1, int(sum(widths) / 1.8)), fontsize=7)
    if len(spreads):
        _draw_spread(axes[1], spreads, colour)
    return Drawing(figure, rows)


def _draw_spread(axes: Axes, spreads: pd.DataFrame, colour: dict[str, str]) -> None:
    spreads = spreads[spreads["n"] == spreads["n"][spreads["datasets"].idxmax()]]
    shown = [
        ("raw", "raw", spreads.iloc[0]),
        *((row["model"], "embedded", row) for _, row in spreads.iterrows()),
    ]
    for at, (name, part, row) in enumerate(shown):
        axes.plot(np.full(2, at), row[[f"{part}_low", f"{part}_high"]], color=colour[name])
        axes.plot(at, row[part], "o", color=colour[name])
    label_categories(axes, [name for name, _, _ in shown])
    axes.set(
        ylabel="Coefficient of variation", xlabel="Representation", title="Spread across sets", ylim=(0, None)
    )
