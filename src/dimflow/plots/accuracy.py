"""Each estimator's error on manifolds of known dimension."""

import seaborn as sns

from dimflow.plots.style import Drawing, grid
from dimflow.stats.results import Results


def draw(results: Results) -> Drawing:
    rows = results.table("accuracy")
    shapes = rows["manifold"].str.replace("_", " ") + " " + rows["dimension"].astype(str)
    figure, [axes] = grid(
        1, rows["noise"].nunique(), 3.8, 1.4 + 0.24 * rows["estimator"].nunique(), sharey=True
    )
    for panel, (noise, own) in zip(axes, rows.groupby("noise"), strict=True):
        errors = (
            own.assign(shape=shapes)
            .pivot(index="estimator", columns="shape", values="percent_error")
            .loc[rows["estimator"].unique(), shapes.unique()]
        )
        sns.heatmap(
            errors,
            annot=True,
            fmt="+.0f",
            annot_kws={"fontsize": 7},
            cmap="vlag",
            vmin=-60,
            vmax=60,
            cbar=False,
            yticklabels=True,
            ax=panel,
        )
        panel.set(
            title=f"Error in %, noise {noise:.0%} (simulated)", xlabel="Manifold and dimension", ylabel=""
        )
        panel.set_xticklabels(errors.columns, rotation=30, ha="right", rotation_mode="anchor")
    return Drawing(figure, rows)
