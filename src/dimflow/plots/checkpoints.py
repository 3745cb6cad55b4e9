"""Dimension along a series of checkpoints."""

from dimflow.plots.style import ID_LABEL, Drawing, colours, label_categories, panels
from dimflow.stats.results import Results


def draw(results: Results) -> Drawing:
    rows = results.headline(results.table("checkpoints"))
    figure, axes = panels(rows["model"].nunique(), 2, width=4.5, height=2.9)
    for panel, (model, own) in zip(axes, rows.groupby("model", sort=False), strict=True):
        names = (own["dataset"].map(results.title) + " " + own["condition"]).str.strip()
        for (name, line), colour in zip(own.groupby(names, sort=False), colours(names).values(), strict=True):
            panel.plot(line["position"], line["id"], "o-", markersize=3, color=colour, label=name)
            if "ci_low" in line:
                panel.fill_between(
                    line["position"], line["ci_low"], line["ci_high"], color=colour, alpha=0.2, linewidth=0
                )
        label_categories(panel, list(own["name"].unique()))
        panel.set(title=str(model), xlabel="Checkpoint", ylabel=ID_LABEL)
        panel.legend(fontsize=7)
    return Drawing(figure, rows)
