"""Each estimate beside Gaussians with the same linear structure."""

from dimflow.estimators.catalog import ESTIMATORS
from dimflow.plots.facets import listing, row_names
from dimflow.plots.style import ID_LABEL, PALETTE, Drawing
from dimflow.stats.results import Results

NULLS = {
    "gaussian": ("covariance-matched Gaussian", "s"),
    "phase_randomised": ("phase-randomised surrogates", "D"),
}


def draw(results: Results) -> Drawing:
    rows = results.first_estimator("nulls")
    names = row_names(results, rows)
    figure, [panel] = listing(list(names.unique()))
    means = rows.groupby([names, "null"], sort=False)[["id", "null_id", "null_low", "null_high"]].mean()
    place = {name: at for at, name in enumerate(names.unique())}
    panel.plot(
        means["id"], [place[name] for name, _ in means.index], "o", color="black", label="data", zorder=3
    )
    for slot, (null, own) in enumerate(means.groupby("null", sort=False)):
        at, (label, marker) = [place[name] + 0.25 * (2 * slot - 1) for name, _ in own.index], NULLS[str(null)]
        panel.hlines(at, own["null_low"], own["null_high"], color=PALETTE[slot])
        panel.plot(own["null_id"], at, marker, color=PALETTE[slot], markersize=3.5, label=label)
    panel.set(xlabel=f"{ID_LABEL} ({ESTIMATORS[rows['estimator'].iloc[0]].title})")
    panel.grid(axis="y", color="0.93")
    figure.legend(loc="outside lower center", ncols=3, fontsize=7)
    return Drawing(figure, rows)
