"""Each estimate beside Gaussians with the same linear structure."""

from dimflow.collect.results import Results
from dimflow.estimators.catalog import ESTIMATORS
from dimflow.plots.facets import listing, series_names
from dimflow.plots.style import ID_LABEL, PALETTE, Drawing

NULLS = {
    "gaussian": ("covariance-matched Gaussian", "s"),
    "phase_randomised": ("phase-randomised surrogates", "D"),
}
VERDICTS = {
    "lower": "lower-dimensional than",
    "same": "not told apart from",
    "higher": "higher-dimensional than",
}
METHOD = (
    "Nulls of the same n were a Gaussian with the data's covariance and, for time series, multivariate"
    " phase-randomised surrogates; an estimate differed from a null if it lay outside the 95% prediction"
    " interval of that null's draws."
)


def draw(results: Results) -> Drawing:
    rows = results.table("nulls")
    rows = rows[rows["estimator"] == rows["estimator"].iloc[0]]
    names = series_names(results, rows, by_condition=True) + rows["n"].map(" (n = {:,})".format)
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
    found = []
    for (name, null), own in rows.groupby([names, "null"], sort=False):
        verdict = own["verdict"].mode()[0]
        items = f", in {(own['verdict'] == verdict).sum()} of {len(own)} items" if len(own) > 1 else ""
        found.append(
            f"{name}: {VERDICTS[verdict]} its {NULLS[null][0]} ({own['id'].mean():.2f} against"
            f" {own['null_id'].mean():.2f}){items}."
        )
    caption = (
        "Means over items; bars are the nulls' 95% prediction intervals. Data below its nulls has nonlinear"
        " or non-Gaussian structure."
    )
    return Drawing(figure, rows, "Against linear structure", caption, found, METHOD)
