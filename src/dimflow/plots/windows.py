"""Dimension over time."""

from dimflow.plots.style import ID_LABEL, PALETTE, Drawing, grid
from dimflow.stats.results import Results


def draw(results: Results) -> Drawing:
    rows = results.table("windows_series")
    groups = list(results.each("windows_series").items())
    figure, axes = grid(len(groups), 1, 7, 2.2)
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
    return Drawing(figure, rows)
