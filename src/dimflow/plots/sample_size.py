"""Dimension against n."""

from dimflow.collect.results import Results
from dimflow.estimators.catalog import ESTIMATORS
from dimflow.plots.facets import log_axis, series_names
from dimflow.plots.style import ID_LABEL, Drawing, colours, grid

METHOD = "Each estimate was repeated on subsets of rising size, to see whether it had settled."


def draw(results: Results) -> Drawing:
    rows = results.table("sample_size_curve")
    estimator = rows["estimator"].iloc[0]
    rows = rows[rows["estimator"] == estimator]
    names = series_names(results, rows)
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
    found = ["The datasets share no n, so they are not ranked."] * (len(colour) > 1)
    if len(colour) > 1 and results.has("matched"):
        matched = results.table("matched")
        order = "; ".join(
            f"{name} {value:.1f}"
            for name, value in zip(series_names(results, matched), matched["id"], strict=True)
        )
        found = [f"Ranked at a common n of {matched['n'].iloc[0]:,}: {order}."]
    summary = results.table("sample_size").query("estimator == @estimator")
    for name, gain in (
        summary.groupby(series_names(results, summary), sort=False)["gain_from_half"].mean().items()
    ):
        found.append(f"{name}: {gain:+.1%} from half of the data to all of it.")
    caption = (
        "Means over subsets and items; bands span the subsets. A curve that is still rising has not settled: the"
        " dimension may be higher, or noise may be counting as dimensions."
    )
    return Drawing(figure, rows, "Dimension against n", caption, found, METHOD)
