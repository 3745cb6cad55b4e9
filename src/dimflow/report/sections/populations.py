"""Shuffled units, regions, time, readout and trained networks."""

import numpy as np
import pandas as pd

from dimflow.paper.evidence import extent, p_value
from dimflow.report.sections.section import Section, how_many
from dimflow.stats.nuisances import NUISANCES
from dimflow.stats.results import Results

EFFECTS = {
    "task minus rest": "task minus rest is {:+.2f}",
    "score": "its rank correlation with the score is {:+.2f}",
}
RELATED = {"task minus rest": "the task", "score": "the score"}


def _noise(rows: pd.DataFrame) -> str:
    return how_many(rows["noise_dominated"], "noise-dominated", "not noise-dominated")


def shuffle(results: Results) -> Section:
    matched = (results.table("shuffle")[["units", "n"]].nunique() == 1).all()
    return Section(
        "Populations against shuffled units",
        (
            "All have the same number of units and points."
            if matched
            else "Units or n differ, so compare each bar only with its own null."
        ),
        [
            f"{name}: {own['id'].mean():.1f} against {own['shuffled'].mean():.1f} when shuffled; {_noise(own)}."
            for name, own in results.each("shuffle").items()
        ],
        "The shuffled null moved each unit's activity independently in time and across trials. An estimate was"
        " called noise-dominated if it exceeded a third of the null's and the units' private variance spanned"
        " half of the squared neighbourhood radius.",
    )


def regions(results: Results) -> Section:
    found = []
    for name, own in results.each("regions").items():
        parts = (
            f"{region} {part['id'].mean():.1f} ({_noise(part)})"
            for region, part in own.groupby("region", sort=False)
        )
        found.append(f"{name}, at {own['units'].min()} units and n = {own['n'].min():,}: {'; '.join(parts)}.")
    return Section(
        "Dimension by region",
        "Bars are means, black lines span the subsets of units, thin lines are items, and diamonds are the"
        " shuffled null.",
        found,
        "Regions were compared on random subsets of the same number of units, at the same n.",
    )


def windows(results: Results) -> Section:
    tests, found = results.each("windows"), []
    cohorts = results.each("windows_cohort") if results.has("windows_cohort") else {}
    for name, every in results.each("windows_series").items():
        parts = [f"{every['id'].mean():.1f} on average"]
        for row in cohorts.get(name, tests.get(name, pd.DataFrame())).itertuples():
            test = f"(p = {p_value(row.p)})"
            if name in cohorts:
                test = f"across {row.subjects} subjects (signed-rank p = {p_value(row.p)},"
                test += f" where the least possible is {p_value(row.least_p)})"
            parts.append(f"{EFFECTS[row.test].format(row.effect)} {test}")
        changes = tests[name].groupby("test")["rate_change"].mean() if name in tests else pd.Series()
        parts += [
            f"this is confounded by the firing rate, which changes by {np.expm1(change):+.0%} with"
            f" {RELATED[str(test)]}"
            for test, change in changes.items()
            if abs(change) >= NUISANCES["rate"].least
        ]
        found.append(f"{name}: {'; '.join(parts)}.")
    method = "Sliding windows had equal n."
    if tests:
        method += (
            " Their relation to"
            f" {' and '.join(RELATED[test] for test in results.table('windows')['test'].unique())} was tested"
            " against circular shifts, which keep the"
            f" autocorrelation{', and across subjects by a signed-rank test' * bool(cohorts)}."
        )
    shaded = " Grey shows the share of it that is task." * ("task_share" in results.table("windows_series"))
    return Section("Dimension over time", f"The estimate in each window.{shaded}", found, method)


def readout(results: Results) -> Section:
    return Section(
        "Readout dimension",
        "The dimension is the last number of conditions above the dotted line.",
        [
            f"{name}: readout dimension {row.readout_dimension}, of {row.conditions} conditions."
            for name, own in results.each("readout").items()
            for row in own.itertuples()
        ],
        "The readout dimension (Rigotti et al., 2013) is the largest number of conditions for which a 4-fold"
        " cross-validated ridge readout learnt 95% of random binary splits.",
    )


def networks(results: Results) -> Section:
    rows = results.table("networks")
    found = [
        f"{row.dataset}: {row.accuracy:.1%} correct on the {row.task} task. Its noise-free state has linear"
        f" rank {row.linear_rank}, {'equal to' if row.linear_rank == row.predicted_rank else 'not'} R + inputs"
        f" = {row.rank} + {row.inputs}."
        for row in rows.itertuples()
    ]
    if len(ranks := rows.groupby("task")["linear_rank"].min()) == 2:
        more = "more" if ranks["context"] > ranks["perceptual"] else "no more"
        found.append(f"The context task takes {more} dimensions than the perceptual one.")
    return Section(
        "Low-rank networks",
        "The state starts at zero. Values near 1e-16 are rounding.",
        found,
        "Low-rank recurrent networks were trained by gradient descent, and their noisy firing rates were"
        " analysed like recorded ones.",
    )


def factors(results: Results) -> Section:
    return Section(
        "Shared dimension",
        "Each row's held-out log likelihood, less that without factors. Diamonds mark the best.",
        [
            f"{name}: {extent(own['factors'], 0)} factors, of which {extent(own['shared_dimension'], 0)} hold"
            f" 95% of the shared variance. A unit shares {own['shared_variance'].mean():.0%} of its variance on"
            " average."
            + f" Up to {own['constant_units'].max()} constant units were left out."
            * bool(own["constant_units"].any())
            for name, own in results.each("factors").items()
        ],
        "The number of factors was chosen by 4-fold cross-validated likelihood, and the shared dimension is the"
        " number that held 95% of the shared variance (Williamson et al., 2016).",
    )


def cvpca(results: Results) -> Section:
    found = []
    for name, own in results.each("cvpca").items():
        law = (
            f"signal variance falls as rank to the power of -{own['exponent'].mean():.2f}"
            if own["exponent"].notna().any()
            else "too few components have any signal for a power law"
        )
        once = f" {own['shown_once'].max()} stimuli were shown once, and left out." * bool(
            own["shown_once"].any()
        )
        found.append(f"{name}: {law}. Of the variance, {own['reliable_share'].mean():.0%} repeats.{once}")
    return Section(
        "Signal spectrum",
        "Blue points were fitted. Components without signal are not drawn.",
        found,
        "Signal variance was found by cvPCA (Stringer et al., 2019) from odd and even repeats, and a power law"
        " was fitted to it with weights of 1 / rank.",
    )
