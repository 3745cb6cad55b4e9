"""Numbers as sentences, for the claims and the report alike."""

from typing import Any

import pandas as pd

from dimflow.core.errors import in_words


def p_value(p: float) -> str:
    return f"{p:.2g}" if p >= 1e-4 else f"{p:.0e}"


def comparison(row: Any) -> str:
    """One row of the Wilcoxon table."""
    model = getattr(row, "representation", "raw")
    pair = f"{row.condition_a} against {row.condition_b}" + f", through {model}" * (model != "raw")
    missing = f"; one of the two is missing in {row.subjects_missing} more" if row.subjects_missing else ""
    if pd.isna(row.p):
        return f"{pair}: no paired test is possible, since only {row.subjects} of the subjects have both{missing}."
    text = (
        f"{pair}: {row.mean_a:.2f} and {row.mean_b:.2f}, a difference of {row.difference:+.2f} (95% CI"
        f" {row.ci_low:+.2f} to {row.ci_high:+.2f}), higher in {row.a_higher:.0f} of {row.subjects}"
        f" subjects{missing}. "
    )
    tests = f"Bonferroni p = {p_value(row.p_bonferroni)}"
    if row.verdict == "too few subjects":
        return (
            text
            + f"Too few subjects for any p to pass: the least possible is {p_value(row.least_p_bonferroni)}."
        )
    if row.verdict == "confounded":
        return text + f"Confounded ({tests}). {row.note}"
    if row.verdict != "different":
        tests += f"; equivalence within ±{row.margin:.2f}, p = {p_value(row.p_equivalence)}"
    return text + f"{row.verdict.capitalize()} ({tests})."


def effect(row: Any) -> str:
    """One row of the table of effects."""
    name = row.term + f", through {row.representation}" * (row.representation != "raw")
    if pd.isna(row.p):
        why = ", since a cell is empty or it repeats another term" * (row.verdict == "not estimable")
        return f"Effect of {name}: {row.verdict}{why}."
    size = (
        f"{row.estimate:+.3g}, {row.contrast} (95% CI {row.ci_low:+.3g} to {row.ci_high:+.3g})"
        if pd.notna(row.estimate)
        else f"F({row.df_term:.0f}, {row.df_error:.1f}) = {row.f:.2f}"
    )
    tests = f"Holm p = {p_value(row.p_holm)}; on ranks, uncorrected p = {p_value(row.p_rank)}"
    return (
        f"Effect of {name}: {size}, in {row.subjects} subjects. {row.verdict.capitalize()} ({tests})."
        f" {row.note}".strip()
    )


def no_effect(rows: pd.DataFrame) -> str:
    """The inconclusive rows of the table of effects."""
    names = rows["term"] + rows["representation"].map(lambda model: f" through {model}" * (model != "raw"))
    return (
        f"Inconclusive: the effect{'s' * (len(rows) > 1)} of {in_words(names)} (Holm p of"
        f" {p_value(rows['p_holm'].min())}{' or more' * (len(rows) > 1)}). The table of effects has the intervals."
    )


def explained(row: Any) -> str:
    """One row of the table that splits each difference."""
    linear = "spectrum" if row.null == "phase_randomised" else "covariance"
    return (
        f"Of the {row.difference:+.2f} for {row.contrast}, the {linear} explains {row.spectrum:+.2f}, and"
        f" {row.remainder:+.2f} remains (p = {p_value(row.p_remainder)})."
    )


def spread(row: Any) -> str:
    """One 'cv' row of the spread table."""
    return (
        f"Across {row.datasets} image sets of n = {row.n:,}, the coefficient of variation is {row.raw:.2f}"
        f" raw and {row.embedded:.2f} through {row.model}, a change of {row.change:+.2f} (95% CI"
        f" {row.change_low:+.2f} to {row.change_high:+.2f})."
    )


def extent(values: pd.Series, digits: int = 1) -> str:
    low, high = f"{values.min():.{digits}f}", f"{values.max():.{digits}f}"
    return low if low == high else f"{low} to {high}"
