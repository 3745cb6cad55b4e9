"""The dimension, intervals, nulls, sample size and classes."""

from dimflow.report.sections.section import Section
from dimflow.stats.results import Results

NULLS = {"gaussian": "covariance-matched Gaussian", "phase_randomised": "phase-randomised surrogates"}
DRAWN = {
    "gaussian": "Gaussians with the data's covariance",
    "phase_randomised": "multivariate phase-randomised surrogates (for {})",
}
VERDICTS = {
    "lower": "lower-dimensional than",
    "same": "not told apart from",
    "higher": "higher-dimensional than",
}


def dimension(results: Results) -> Section:
    if not results.has("dimension"):
        return Section("Dimension of the signal", "", ["No dataset was large enough for a dimension."])
    found = []
    for name, own in results.each("dimension").items():
        typical = own.iloc[own["id"].argsort().iloc[len(own) // 2]]
        found.append(
            f"{name}{', for its median item, ' + typical['item'] if len(own) > 1 else ''}: {typical['notes']}"
        )
    return Section(
        "Dimension of the signal",
        "Each reading compares the growth of distances with that on a sphere, after the noise outside the"
        " signal's components has been removed. Within the grey area, the remaining noise is larger than the"
        " neighbourhood. For several items, estimates and ranges are medians.",
        found,
        "To find the signal's dimension, principal components below a noise floor (Marchenko and Pastur, 1967)"
        " were left out. The dimension was then read from a gap in the local principal variances (Little et"
        " al., 2017) if there was one, from the number of components if the whitened points filled them, and"
        " otherwise from the growth of neighbour distances (Denti et al., 2022), calibrated on spheres with as"
        " many points."
        + " Rings beneath the noise were found by Laplacian eigenmaps (Belkin and Niyogi, 2003)."
        * bool(results.table("dimension")["notes"].str.contains("form a ring").any()),
    )


def intervals(results: Results) -> Section:
    if not results.has("intervals"):
        return Section("Intervals", "", ["No dataset was large enough for an interval."])
    rows, first = results.table("intervals"), results.first_estimator("intervals")
    found = [
        "{}: {id:.2f} (95% CI {ci_low:.2f} to {ci_high:.2f}).".format(name, **own.iloc[0])
        for name, own in first.groupby(results.series(first, in_full=True), sort=False)
        if len(own) == 1
    ]
    widths = (rows["ci_high"] - rows["ci_low"]) / rows["id"] / 2
    found.append(
        f"Over all {len(rows)} estimates, the interval is ±{widths.median():.1%} at the median"
        f" and ±{widths.max():.1%} at most."
    )
    return Section(
        "Intervals",
        "One mark for each item, in the order of the config; rows of different n are not comparable. Orange"
        " triangles were still rising with n.",
        found,
        "95% intervals come from 12 random splits into disjoint halves (by blocks of time or by trial, where"
        " those apply), and cover sampling error but not bias.",
    )


def nulls(results: Results) -> Section:
    rows, found = results.first_estimator("nulls"), []
    for (name, null), own in rows.groupby([results.series(rows, in_full=True), "null"], sort=False):
        verdicts, many = own["verdict"].value_counts(), len(own) > 1
        values = f"({own['id'].mean():.2f} against {own['null_id'].mean():.2f}{' on average' * many})"
        if len(verdicts) == 1:
            found.append(
                f"{name}: {VERDICTS[verdicts.index[0]]} its {NULLS[null]} {values}"
                f"{f', in all {len(own)} items' * many}."
            )
        else:
            tally = ", ".join(
                f"{verdict} in {count}"
                for verdict, count in verdicts.rename({"same": "not told apart"}).items()
            )
            found.append(f"{name}, against its {NULLS[null]}: {tally} of {len(own)} items {values}.")
    used = " and ".join(
        DRAWN[null].format(", ".join(own["dataset"].unique())) for null, own in rows.groupby("null")
    )
    return Section(
        "Against linear structure",
        "Means over items; bars are the nulls' 95% prediction intervals. Data below its nulls has nonlinear or"
        " non-Gaussian structure.",
        found,
        f"Each estimate was set against {used} of the same n, and differed from a null if it lay outside the"
        " 95% prediction interval of that null's draws.",
    )


def sample_size(results: Results) -> Section:
    rows = results.first_estimator("sample_size")
    gains = rows.groupby(results.series(rows), sort=False)["gain_from_half"].mean()
    found = ["The datasets share no n, so they are not ranked."] * (len(gains) > 1)
    if len(gains) > 1 and results.has("matched"):
        order = "; ".join(f"{name} {own['id'].iloc[0]:.1f}" for name, own in results.each("matched").items())
        found = [f"Ranked at a common n of {results.table('matched')['n'].iloc[0]:,}: {order}."]
    return Section(
        "Dimension against n",
        "Means over subsets and items; bands span the subsets. A curve that is still rising has not settled:"
        " the dimension may be higher, or noise may be counting as dimensions.",
        found + [f"{name}: {gain:+.1%} from half of the data to all of it." for name, gain in gains.items()],
        "Each estimate was repeated on subsets of rising size, to see whether it had settled.",
    )


def classes(results: Results) -> Section:
    found = []
    for name, own in results.each("classes").items():
        means, small = own.groupby("class", sort=False)["id"].mean(), own["classes_too_small"].max()
        found.append(
            f"{name}: from {means.min():.1f} for class {means.idxmin()} to {means.max():.1f}"
            f" for class {means.idxmax()}." + f" {small} classes were too small." * bool(small)
        )
    return Section("Dimension by class", "Each class is drawn down to the same n.", found)
