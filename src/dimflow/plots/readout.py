"""The share of binary splits that a linear readout learns."""

from dimflow.plots.style import GREY, Drawing, grid
from dimflow.stats.results import Results


def draw(results: Results) -> Drawing:
    rows = results.table("readout_curve")
    figure, [[panel]] = grid(1, 1, 5.5, 2.8)
    for name, own in rows.groupby(results.series(rows), sort=False):
        panel.plot(own.groupby("conditions")["splits_learnt"].mean(), "o-", markersize=3, label=name)
    panel.axhline(0.95, color=GREY, linestyle=":")
    panel.set(xlabel="Conditions", ylabel="Share of splits learnt", ylim=(-0.03, 1.03))
    figure.legend(loc="outside right upper", fontsize=7)
    return Drawing(figure, rows)
