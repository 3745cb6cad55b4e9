"""Dimension against n."""

from dimflow.estimators.catalog import ESTIMATORS
from dimflow.plots.facets import log_axis
from dimflow.plots.style import ID_LABEL, Drawing, colours, grid
from dimflow.stats.results import Results


def draw(results: Results) -> Drawing:
    rows = results.first_estimator("sample_size_curve")
    estimator = rows["estimator"].iloc[0]
    names = results.series(rows)
    colour = colours(names)
    figure, [[panel]] = grid(1, 1, 6, max(3, 0.2 * len(colour)))
    for name, own in rows.groupby(names, sort=False):
        means = own.groupby("n")[["id", "low", "high"]].mean()
        panel.plot(means["id"], "o-", color=colour[name], markersize=3, label=name)
        panel.fill_between(
            means.index, means["low"], means["high"], color=colour[name], alpha=0.2, linewidth=0
        )
    log_axis(panel, "x")
    panel.set(xlabel="Points n", ylabel=f"{ID_LABEL} ({ESTIMATORS[estimator].title})")
    figure.legend(loc="outside right upper", fontsize=7)
    return Drawing(figure, rows)
