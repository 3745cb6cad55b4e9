"""Scalp maps of each condition's dimension, and of each contrast."""

import mne
import pandas as pd

from dimflow.plots.style import ID_LABEL, Drawing, panels
from dimflow.stats.results import Results

MOST_MAPS = 24


def draw(results: Results) -> Drawing:
    rows, tests = results.table("scalp"), results.table("scalp_tests")
    maps: list[tuple[str, pd.DataFrame, tuple[float, float]]] = []
    for dataset, own in rows.groupby("dataset", sort=False):
        means = own.groupby(["condition", "sensor"], sort=False)[["x", "y", "id"]].mean()
        title = results.title(str(dataset))
        maps += [
            (f"{title}\n{name}", one, (means["id"].min(), means["id"].max()))
            for name, one in means.groupby("condition", sort=False)
        ]
        for (term, contrast), one in tests[tests["dataset"] == dataset].groupby(
            ["term", "contrast"], sort=False
        ):
            most = one["difference"].abs().max()
            maps.append(
                (f"{title}\n{contrast or term}", one.rename(columns={"difference": "id"}), (-most, most))
            )
    figure, axes = panels(min(len(maps), MOST_MAPS), 3, width=2.7, height=2.4)
    for panel, (title, own, limits) in zip(axes, maps, strict=False):
        tested = "p_corrected" in own
        image, _ = mne.viz.plot_topomap(
            own["id"].to_numpy(),
            own[["x", "y"]].to_numpy() * 0.095,
            axes=panel,
            vlim=limits,
            cmap="RdBu_r" if tested else "viridis",
            mask=(own["p_corrected"] < results.alpha).to_numpy() if tested else None,
            contours=0,
            show=False,
        )
        figure.colorbar(image, ax=panel, shrink=0.7, label="Difference" if tested else ID_LABEL)
        panel.set_title(title)
    return Drawing(figure, rows)
