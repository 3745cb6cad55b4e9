"""The experiments."""

from dimflow.paper import theorems
from dimflow.report.sections.section import Section
from dimflow.stats.results import Results


def interpolation(results: Results) -> Section:
    rows, surfaces = results.table("interpolation"), results.table("interpolation_surfaces")
    return Section(
        "Interpolation probability",
        "Bars are 95% binomial intervals. Right: the curved surface spans every coordinate, and the flat one only two.",
        [theorems.falls_with_dimension(rows)[1], theorems.follows_intrinsic_dimension(surfaces)[1]],
        "Simulated interpolation probabilities used a fresh sample for each trial, and have exact binomial intervals.",
    )


def threshold(results: Results) -> Section:
    return Section(
        "Theorem 5.1",
        "Left: simulation with 95% intervals; dashed lines are Elekes's upper bound, N / 2^d. Right: samples in which"
        " every point is a vertex.",
        [theorems.threshold_holds(rows := results.table("threshold"))[1], theorems.convex_position(rows)],
    )


def gaussian_hull(results: Results) -> Section:
    caption = "Lines are the formula; points are Monte Carlo, with 95% intervals."
    return Section("Theorem 5.2", caption, [theorems.formula_holds(results.table("gaussian_hull"))[1]])


def bound(results: Results) -> Section:
    rows = results.table("bound")
    return Section(
        "Theorem 6.1",
        "The gap between empirical and expected loss for a 1-Lipschitz model of random labels. Fixed parameters were"
        " fitted to other data, and fitted ones to the data that the loss is measured on.",
        [theorems.bound_holds(kind)(rows)[1] for kind in rows["parameters"].unique()],
    )


def accuracy(results: Results) -> Section:
    rows, found = results.table("accuracy"), []
    for noise, own in rows.groupby("noise"):
        errors = own["percent_error"].abs().groupby(own["estimator"], sort=False).mean(skipna=False)
        best = ", ".join(f"{name} {error:.0f}%" for name, error in errors.nsmallest(3).items())
        found.append(f"With {noise:.0%} noise, the least mean absolute errors are: {best}.")
    caption = f"Each manifold has {rows['n'].iloc[0]:,} points in 30 coordinates."
    return Section(
        "Accuracy of the estimators", f"{caption} A blank cell is an estimator that gave no answer.", found
    )
