"""Each estimator's error on manifolds of known dimension."""

import seaborn as sns

from dimflow.collect.results import Results
from dimflow.plots.style import Drawing, grid


def draw(results: Results) -> Drawing:
    rows = results.table("accuracy")
    shapes = rows["manifold"].str.replace("_", " ") + " " + rows["dimension"].astype(str)
    figure, [axes] = grid(
        1, rows["noise"].nunique(), 3.8, 1.4 + 0.24 * rows["estimator"].nunique(), sharey=True
    )
    found = []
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
        best = errors.abs().mean(axis=1, skipna=False).nsmallest(3)
        found.append(
            f"With {noise:.0%} noise, the least mean absolute errors are:"
            f" {', '.join(f'{name} {error:.0f}%' for name, error in best.items())}."
        )
    caption = (
        f"Each manifold has {rows['n'].iloc[0]:,} points in 30 coordinates. A blank cell is an estimator that"
        " gave no answer."
    )
    return Drawing(figure, rows, "Accuracy of the estimators", caption, found)
