"""Theorem 6.1 against observed tail probabilities."""

from dimflow.plots.facets import log_axis
from dimflow.plots.style import GREY, Drawing, colours, grid, share_with_interval
from dimflow.stats.results import Results


def draw(results: Results) -> Drawing:
    rows = results.table("bound")
    figure, [axes] = grid(1, rows["epsilon"].nunique() + 1, 2.8, 2.9)
    colour = colours(rows["parameters"])
    for panel, (epsilon, own) in zip(axes, rows.groupby("epsilon"), strict=False):
        for parameters, line in own.groupby("parameters", sort=False):
            share_with_interval(
                panel,
                line.rename(columns={"observed": "inside"}),
                "d",
                color=colour[parameters],
                label=parameters,
            )
        panel.plot(line["d"], line["bound"], color="black", label="bound, equation 7")
        panel.plot(line["d"], line["simplified_bound"], "--", color=GREY, label="bound, equation 8")
        panel.set(title=f"ε = {epsilon:g}, n = {line['n'].iloc[0]} (simulated)", ylabel="P(gap ≥ ε)")
        axes[-1].plot(line["d"], line["samples_needed"], "o-", markersize=3, color="black", alpha=0.9)
        axes[-1].annotate(
            f"ε = {epsilon:g}",
            line[["d", "samples_needed"]].iloc[0],
            xytext=(0, 12),
            textcoords="offset points",
            fontsize=7,
        )
    log_axis(axes[-1], "y")
    axes[-1].set(ylabel="Samples needed", title="For a bound of 0.05")
    for panel in axes:
        log_axis(panel, "x")
        panel.set_xlabel("Dimension d")
    figure.legend(*axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=4)
    return Drawing(figure, rows)
