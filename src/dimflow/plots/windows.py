"""Dimension over time."""

import pandas as pd

from dimflow.collect.results import Results
from dimflow.plots.facets import series_names
from dimflow.plots.style import ID_LABEL, PALETTE, Drawing, grid
from dimflow.stats.paired import signed_rank_p
from dimflow.stats.wording import p_value

EFFECTS = {
    "task minus rest": "task minus rest is {:+.2f}",
    "score": "its rank correlation with the score is {:+.2f}",
}
RELATED = {"task minus rest": "the task", "score": "the score"}


def draw(results: Results) -> Drawing:
    rows = results.table("windows_series")
    tests = results.table("windows") if results.has("windows") else rows[:0].assign(test="")
    groups = list(rows.groupby(series_names(results, rows), sort=False))
    figure, axes = grid(len(groups), 1, 7, 2.2)
    found = []
    for panel, (name, every) in zip(axes.flat, groups, strict=True):
        own = every[every["item"] == every["item"].iloc[0]].dropna(axis=1)
        # No line is drawn across a stretch that was left out.
        steps = own["time"].diff()
        for _, run in own.groupby((steps > 2.5 * steps.median()).cumsum()):
            panel.plot(run["time"], run["id"], ".-", color=PALETTE[0], markersize=3)
        if "task_share" in own:
            panel.fill_between(
                own["time"],
                own["task_share"].where(~(steps > 2.5 * steps.median())),
                step="mid",
                color="0.9",
                transform=panel.get_xaxis_transform(),
                zorder=0,
            )
        if "score" in own:
            other = panel.twinx()
            other.plot(own["time"], own["score"], color=PALETTE[1], linewidth=0.8)
            other.set_ylabel("Score", color=PALETTE[1])
            other.spines["right"].set_visible(True)
        first = f", {own['item'].iloc[0]} (the first of {every['item'].nunique()})" * (
            every["item"].nunique() > 1
        )
        panel.set(
            title=f"{name}{first}",
            xlabel=f"Time ({own['unit'].iloc[0]})",
            ylabel=f"{ID_LABEL}\n(n = {own['n'].min():,})",
        )
        parts = [
            _test(str(test), found)
            for test, found in tests[tests["dataset"] == own["dataset"].iloc[0]].groupby("test", sort=False)
        ]
        found.append(f"{name}: " + "; ".join([f"{every['id'].mean():.1f} on average", *parts]) + ".")
    return Drawing(
        figure,
        rows,
        "Dimension over time",
        "The estimate in each window." + " Grey shows the share of it that is task." * ("task_share" in rows),
        found,
        _method(tests),
    )


def _method(tests: pd.DataFrame) -> str:
    if not len(tests):
        return "Sliding windows had equal n."
    cohort = (tests.groupby(["dataset", "test"]).size() > 1).any()
    related = " and ".join(RELATED[test] for test in tests["test"].unique())
    return (
        f"Sliding windows had equal n. Their relation to {related}"
        " was tested against circular shifts, which keep the autocorrelation"
        f"{', and across subjects by a signed-rank test' * bool(cohort)}."
    )


def _test(name: str, rows: pd.DataFrame) -> str:
    if len(rows) == 1:
        return f"{EFFECTS[name].format(rows['effect'].iloc[0])} (p = {p_value(rows['p'].iloc[0])})"
    effects = rows.groupby("subject")["effect"].mean().to_numpy()
    return (
        f"{EFFECTS[name].format(effects.mean())} across {len(effects)} subjects (signed-rank p ="
        f" {p_value(signed_rank_p(effects))}, where the least possible is"
        f" {p_value(2.0 ** (1 - len(effects)))})"
    )
