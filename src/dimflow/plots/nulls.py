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
TALLIES = {"lower": "lower", "same": "not told apart", "higher": "higher"}
METHOD = (
    "Each estimate was set against {} of the same n, and differed from a null if it lay outside the 95% prediction"
    " interval of that null's draws."
)
DESCRIBED = {
    "gaussian": "Gaussians with the data's covariance",
    "phase_randomised": "multivariate phase-randomised surrogates (for {})",
}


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
        verdicts = own["verdict"].value_counts()
        values = (
            f"({own['id'].mean():.2f} against {own['null_id'].mean():.2f}{' on average' * (len(own) > 1)})"
        )
        if len(verdicts) == 1:
            items = f", in all {len(own)} items" * (len(own) > 1)
            found.append(f"{name}: {VERDICTS[str(verdicts.index[0])]} its {NULLS[null][0]} {values}{items}.")
        else:
            tally = ", ".join(f"{TALLIES[str(verdict)]} in {count}" for verdict, count in verdicts.items())
            found.append(f"{name}, against its {NULLS[null][0]}: {tally} of {len(own)} items {values}.")
    used = [
        DESCRIBED[str(null)].format(", ".join(own["dataset"].unique())) for null, own in rows.groupby("null")
    ]
    caption = (
        "Means over items; bars are the nulls' 95% prediction intervals. Data below its nulls has nonlinear"
        " or non-Gaussian structure."
    )
    return Drawing(
        figure, rows, "Against linear structure", caption, found, METHOD.format(" and ".join(used))
    )
