"""Dimension by condition, with each subject drawn: the paper's Figures 2 and 4."""

import numpy as np

from dimflow.estimators.catalog import ESTIMATORS
from dimflow.paper.evidence import p_value
from dimflow.plots.style import GREY, ID_LABEL, Drawing, colours, grid, label_categories, mean_with_interval
from dimflow.stats.results import Results


def draw(results: Results, origin: str) -> Drawing:
    names = results.names(origin=origin, band="")[::-1]
    shown = [(name, model) for name in names for model in results.datasets[name]["representations"]]
    conditions, truths = results.datasets[origin]["conditions"], results.datasets[origin]["true_dimensions"]
    rows = results.at_headline_k(results.by_subject()).query("dataset in @names")
    tests = results.at_headline_k(results.table("wilcoxon")).dropna(subset="p")
    estimators, colour = list(rows["estimator"].unique()), colours(conditions)
    # Many conditions take the whole width, and the estimators then stand one below another.
    across = len(estimators) if len(conditions) <= 6 else 1
    width = min(10, max(2.4, 0.6 * len(conditions)))
    figure, axes = grid(len(shown) * len(estimators) // across, across, width, 3.0, sharey="row")
    for row, (name, model) in zip(axes.reshape(len(shown), -1), shown, strict=True):
        for panel, estimator in zip(row, estimators, strict=True):
            here = "dataset == @name and representation == @model and estimator == @estimator"
            cell, ps = rows.query(here), tests.query(here)
            wide = cell.pivot(index="subject", columns="condition", values="id")[conditions]
            offsets = np.linspace(-0.08, 0.08, len(wide))
            panel.plot(
                np.arange(len(conditions))[:, None] + offsets,
                wide.T.to_numpy(),
                color=GREY,
                lw=0.5,
                alpha=0.6,
            )
            for at, condition in enumerate(conditions):
                panel.scatter(
                    at + offsets, wide[condition], 12, color=colour[condition], linewidths=0, zorder=3
                )
                mean_with_interval(panel, at + 0.22, wide[condition])
                if condition in truths:
                    panel.hlines(
                        truths[condition], at - 0.45, at + 0.45, color=colour[condition], linestyles=":"
                    )
            title = ESTIMATORS[estimator].title
            if len(conditions) == 2:
                title += "".join(
                    f", p = {p_value(one.p)}" + "\n(confounded)" * (one.verdict == "confounded")
                    for one in ps.itertuples()
                )
            panel.set(title=title, xlabel="Condition")
            label_categories(panel, conditions)
        which = (model == "raw" and results.protocol(name)) or model
        for panel in row[::across]:
            panel.set_ylabel(f"{ID_LABEL}\n({which}, n = {cell['n'].min():,})")
    figure.suptitle(f"{results.title(origin)}, k = {results.k}")
    return Drawing(figure, rows)
