"""Theorem 5.2 over Monte Carlo."""

from dimflow.plots.style import Drawing, colours, panels, share_with_interval
from dimflow.stats.results import Results


def draw(results: Results) -> Drawing:
    rows = results.table("gaussian_hull")
    figure, axes = panels(rows["variance"].nunique(), width=3.2, height=2.7)
    colour = colours(rows["n"])
    for panel, (variance, own) in zip(axes, rows.groupby("variance"), strict=True):
        for n, line in own.groupby("n"):
            panel.plot(line["d"], line["formula"], color=colour[n], label=f"n = {n:,}")
            share_with_interval(panel, line, "d", color=colour[n], linestyle="none")
        panel.set(title=f"New point's variance {variance:g} (simulated)", xlabel="Dimension d")
    axes[-1].legend(fontsize=7)
    return Drawing(figure, rows)
