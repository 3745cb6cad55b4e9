"""The pairwise Wilcoxon matrix before and after Bonferroni: the paper's Figure 3."""

import numpy as np
from matplotlib.colors import ListedColormap

from dimflow.estimators.catalog import ESTIMATORS
from dimflow.paper.evidence import p_value
from dimflow.plots.style import PALETTE, Drawing, grid, label_categories
from dimflow.stats.results import Results

# With more conditions than this, cells have no room for a number, and only the first estimator is drawn.
MOST_WRITTEN = 8


def draw(results: Results, name: str) -> Drawing:
    rows = results.at_headline_k(results.table("wilcoxon")).query(
        "dataset == @name and representation == @results.plainest(@name)"
    )
    conditions, estimators = results.datasets[name]["conditions"], list(rows["estimator"].unique())
    few, side = len(conditions) <= MOST_WRITTEN, min(8, 0.55 * len(conditions) + 0.9)
    estimators = estimators if few else estimators[:1]
    figure, axes = grid(2, len(estimators), side, side * 0.85, sharex=True, sharey=True)
    for row, (column, label) in zip(
        axes, {"p": "uncorrected", "p_bonferroni": "Bonferroni"}.items(), strict=True
    ):
        for panel, estimator in zip(row, estimators, strict=True):
            matrix = rows[rows["estimator"] == estimator].pivot(
                index="condition_b", columns="condition_a", values=column
            )
            matrix = matrix.combine_first(matrix.T).reindex(index=conditions[1:], columns=conditions[:-1])
            ps = np.where(np.tri(len(matrix), dtype=bool), matrix.to_numpy(float), np.nan)
            edges, passing = (
                np.arange(len(ps) + 1) - 0.5,
                np.ma.masked_where(np.isnan(ps), ps < results.alpha),
            )
            look = {"cmap": ListedColormap(["0.92", PALETTE[0]]), "vmin": 0, "vmax": 1, "rasterized": not few}
            panel.pcolormesh(
                edges,
                edges,
                passing.astype(float),
                edgecolor="white" if len(ps) < 60 else None,
                linewidth=0.5,
                **look,
            )
            for y, x in np.argwhere(~np.isnan(ps) & few):
                panel.text(
                    x,
                    y,
                    p_value(ps[y, x]),
                    ha="center",
                    va="center",
                    fontsize=7,
                    color="white" if passing[y, x] else "black",
                )
            named = range(0, len(ps), -(-len(ps) // 50))
            panel.set(
                title=f"{ESTIMATORS[estimator].title}, {label}", ylim=(len(ps) - 0.5, -0.5), frame_on=False
            )
            panel.set_yticks(named, [conditions[at + 1] for at in named])
            label_categories(panel, conditions[:-1])
            panel.label_outer()
    figure.suptitle(
        f"{results.title(name)}, {results.protocol(name) or results.plainest(name)}, k = {results.k}"
    )
    return Drawing(figure, rows)
