"""Dimension against time from the event."""

from dimflow.plots.facets import facets
from dimflow.plots.style import GREY, ID_LABEL, Drawing, colours, half_width
from dimflow.stats.results import Results


def draw(results: Results) -> Drawing:
    rows, clusters = results.table("time_course"), results.table("time_course_clusters")
    figure, shown = facets(results, rows, width=4.5, height=2.9)
    for panel, _, own in shown:
        colour = colours(own["condition"])
        for condition, course in own.groupby("condition", sort=False):
            wide = course.pivot_table("id", "subject", "time")
            mean, limits = wide.mean(), course.groupby("time")[["ci_low", "ci_high"]].mean().T.to_numpy()
            low, high = (mean - half_width(wide), mean + half_width(wide)) if len(wide) > 1 else limits
            panel.plot(mean, color=colour[condition], label=condition or None)
            panel.fill_between(mean.index, low, high, color=colour[condition], alpha=0.18, linewidth=0)
        panel.axvline(0, color=GREY, linewidth=0.6)
        passing = clusters[
            (clusters["dataset"] == own["dataset"].iloc[0]) & (clusters["p_bonferroni"] < results.alpha)
        ]
        (bottom, top), place = panel.get_ylim(), panel.get_xaxis_transform()
        panel.set_ylim(bottom - 0.13 * (top - bottom) * passing["contrast"].nunique(), top)
        for at, (contrast, spans) in enumerate(passing.groupby("contrast", sort=False)):
            panel.hlines(
                [0.02 + 0.08 * at] * len(spans),
                spans["start"],
                spans["stop"],
                color="black",
                linewidth=2,
                transform=place,
            )
            panel.text(spans["start"].min(), 0.035 + 0.08 * at, str(contrast), fontsize=6.5, transform=place)
        panel.set(
            xlabel=f"Time from the event ({own['unit'].iloc[0]})",
            ylabel=f"{ID_LABEL}\n({own['trials'].min()} trials)",
        )
        if len(colour) > 1:
            panel.legend(fontsize=7, loc="upper left", bbox_to_anchor=(1, 1))
    return Drawing(figure, rows)
