"""The pairwise Wilcoxon matrix before and after Bonferroni: the paper's Figure 3."""

import numpy as np
import seaborn as sns
from matplotlib.colors import ListedColormap

from dimflow.estimators.catalog import ESTIMATORS
from dimflow.paper.evidence import p_value
from dimflow.plots.style import PALETTE, Drawing, grid
from dimflow.stats.results import Results


def draw(results: Results, name: str) -> Drawing:
    rows = results.at_headline_k(results.table("wilcoxon")).query(
        "dataset == @name and representation == @results.plainest(@name)"
    )
    conditions, estimators = results.datasets[name]["conditions"], list(rows["estimator"].unique())
    side = 0.55 * len(conditions) + 0.9
    figure, axes = grid(2, len(estimators), side, side * 0.85, sharex=True, sharey=True)
    for row, (column, label) in zip(
        axes, {"p": "uncorrected", "p_bonferroni": "Bonferroni"}.items(), strict=True
    ):
        for panel, estimator in zip(row, estimators, strict=True):
            matrix = rows[rows["estimator"] == estimator].pivot(
                index="condition_b", columns="condition_a", values=column
            )
            matrix = matrix.combine_first(matrix.T).reindex(index=conditions[1:], columns=conditions[:-1])
            matrix = matrix.where(np.tri(len(matrix), dtype=bool))
            sns.heatmap(
                (matrix < results.alpha).astype(float),
                mask=matrix.isna(),
                annot=matrix.map(p_value, na_action="ignore"),
                fmt="",
                annot_kws={"fontsize": 7},
                cmap=ListedColormap(["0.92", PALETTE[0]]),
                **{"vmin": 0, "vmax": 1, "cbar": False, "linewidths": 1, "ax": panel},
            )
            panel.set(title=f"{ESTIMATORS[estimator].title}, {label}", xlabel="", ylabel="")
            panel.set_xticklabels(conditions[:-1], rotation=30, ha="right", rotation_mode="anchor")
            panel.tick_params(axis="y", rotation=0)
            panel.label_outer()
    figure.suptitle(f"{results.title(name)}, {results.protocol(name) or 'raw'}, k = {results.k}")
    return Drawing(figure, rows)
