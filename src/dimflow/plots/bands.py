"""Dimension by frequency band and condition."""

import seaborn as sns

from dimflow.plots.style import ID_LABEL, Drawing, colours, grid, half_width, label_categories
from dimflow.stats.results import Results


def draw(results: Results, origin: str) -> Drawing:
    edges = results.config["datasets"][origin]["bands"]
    rows = results.headline(results.by_subject())
    rows = rows[rows["dataset"].isin(results.names(origin=origin))]
    rows = rows.assign(
        band=rows["dataset"].map(lambda name: results.datasets[name]["band"] or "whole band"),
        protocol=rows["dataset"].map(results.protocol),
    )
    protocols, colour = sorted(set(rows["protocol"])), colours(rows["condition"])
    figure, axes = grid(len(protocols), 1, 1.1 * len(edges) + 3, 2.8)
    for panel, protocol in zip(axes.flat, protocols, strict=True):
        shown = rows[rows["protocol"] == protocol]
        common = {"x": "band", "y": "id", "hue": "condition", "palette": colour, "ax": panel}
        sns.barplot(
            shown,
            errorbar=lambda ids: (ids.mean() - half_width(ids), ids.mean() + half_width(ids)),
            err_kws={"linewidth": 1},
            alpha=0.35,
            legend=panel is axes.flat[0] and len(colour) > 1,
            **common,
        )
        sns.stripplot(shown, dodge=True, jitter=False, size=3, legend=False, **common)
        sizes = shown.groupby("band", sort=False)["n"].min()
        spans = {band: f" {low:g}-{high:g} Hz" for band, (low, high) in edges.items()}
        label_categories(
            panel, [f"{band}\n{spans.get(band, '').strip()}\nn = {n:,}" for band, n in sizes.items()]
        )
        panel.set(xlabel="Band", ylabel=f"{ID_LABEL}\n({protocol})")
    if len(colour) > 1:
        sns.move_legend(axes.flat[0], "upper left", bbox_to_anchor=(1, 1), title=None)
    figure.suptitle(f"{results.title(origin)}, {results.headline_name}")
    return Drawing(figure, rows)
