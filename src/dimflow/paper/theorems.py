"""The paper's theorems, judged from the simulations."""

from collections.abc import Callable

import pandas as pd

from dimflow.paper.evidence import extent, p_value

Judgement = tuple[bool | None, str]


def falls_with_dimension(rows: pd.DataFrame) -> Judgement:
    ends = [curve.sort_values("d").iloc[[0, -1]] for _, curve in rows.groupby(["density", "n"])]
    falls = sum(pair["ci_high"].iloc[1] < pair["ci_low"].iloc[0] for pair in ends)
    evidence = (
        f"From d = {rows['d'].min()} to {rows['d'].max()} it falls, beyond both 95% intervals, for {falls} of"
        f" {len(ends)} densities and sizes."
    )
    return falls == len(ends), evidence


def follows_intrinsic_dimension(rows: pd.DataFrame) -> Judgement:
    curved = rows[rows["surface"] == "curved"].sort_values("affine_rank")
    first, last = curved.iloc[0], curved.iloc[-1]
    evidence = (
        f"On a surface of dimension 2, {first['inside']:.0%} of new points are inside at affine rank"
        f" {first['affine_rank']}, and {last['inside']:.0%} at rank {last['affine_rank']}."
    )
    return (last["ci_high"] >= first["ci_low"] if len(curved) > 1 else None), evidence


def threshold_holds(rows: pd.DataFrame) -> Judgement:
    if (above := rows[rows["multiple"] > 1]).empty:
        return None, "No sample was above the threshold."
    widest = above[above["d"] == above["d"].max()].sort_values("multiple").iloc[-1]
    evidence = (
        f"At {widest['multiple']:g} times the threshold in d = {widest['d']:.0f},"
        f" {widest['inside'] * widest['trials']:.0f} of {widest['trials']:.0f} new points were inside;"
        f" Elekes's bound allows {widest['elekes_bound']:.1g}."
    )
    return widest["ci_low"] > 0.5, evidence


def convex_position(rows: pd.DataFrame) -> str:
    lost = rows[rows["convex_position"] < 0.5].groupby("d")["multiple"].min()
    if lost.empty:
        return (
            f"Most samples stayed in convex position, at up to {rows['multiple'].max():g} times the"
            " threshold."
        )
    return (
        f"Most samples stop being in convex position at {extent(lost, 0)} times the threshold, for d ="
        f" {extent(lost.index.to_series(), 0)}; by then"
        f" {extent(100 * rows.set_index(['d', 'multiple']).loc[list(lost.items()), 'inside'], 1)}% of new"
        " points are inside."
    )


def formula_holds(rows: pd.DataFrame) -> Judgement:
    covered = rows["formula"].between(rows["ci_low"], rows["ci_high"]).sum()
    least = min(1, rows["p"].min() * len(rows))
    evidence = (
        f"The formula lies within the simulation's 95% interval in {covered} of {len(rows)} cases (least"
        f" Bonferroni p = {p_value(least)})."
    )
    return least >= 0.01, evidence


def bound_holds(parameters: str) -> Callable[[pd.DataFrame], Judgement]:
    def judge(rows: pd.DataFrame) -> Judgement:
        if (rows := rows[(rows["parameters"] == parameters) & (rows["bound"] < 1)]).empty:
            return None, "The bound was never below 1."
        broken = rows[rows["violated"]]
        where = f", at d = {extent(broken['d'], 0)}" if len(broken) else ""
        return (
            broken.empty,
            (
                f"With {parameters} parameters the observed tail exceeds the bound in {len(broken)} of the"
                f" {len(rows)} cases where it is below 1{where}."
            ),
        )

    return judge


# Section, claim, the table that tests it, and how.
THEORY = (
    (
        "Section 5",
        "Interpolation becomes less likely as the dimension grows",
        "interpolation",
        falls_with_dimension,
    ),
    (
        "Section 5",
        "A low intrinsic dimension keeps interpolation likely",
        "interpolation_surfaces",
        follows_intrinsic_dimension,
    ),
    (
        "Theorem 5.1",
        "Above 2^(d/2) / d points in a ball, a new point is almost surely inside",
        "threshold",
        threshold_holds,
    ),
    (
        "Theorem 5.2",
        "The formula gives the probability of extrapolation for Gaussians",
        "gaussian_hull",
        formula_holds,
    ),
    ("Theorem 6.1", "The bound holds for parameters fixed in advance", "bound", bound_holds("fixed")),
    (
        "Theorem 6.1",
        "The bound limits the generalisation error of a trained model",
        "bound",
        bound_holds("fitted"),
    ),
)
