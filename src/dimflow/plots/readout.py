"""The share of binary splits that a linear readout learns."""

from dimflow.collect.results import Results
from dimflow.plots.facets import series_names
from dimflow.plots.style import GREY, Drawing, grid

METHOD = (
    "The readout dimension (Rigotti et al., 2013) is the largest number of conditions for which a 4-fold"
    " cross-validated ridge readout learnt 95% of random binary splits."
)


def draw(results: Results) -> Drawing:
    rows, summary = results.table("readout_curve"), results.table("readout")
    figure, [[panel]] = grid(1, 1, 5.5, 2.8)
    for name, own in rows.groupby(series_names(results, rows), sort=False):
        panel.plot(own.groupby("conditions")["splits_learnt"].mean(), "o-", markersize=3, label=name)
    panel.axhline(0.95, color=GREY, linestyle=":")
    panel.set(xlabel="Conditions", ylabel="Share of splits learnt", ylim=(-0.03, 1.03))
    figure.legend(loc="outside right upper", fontsize=7)
    found = [
        f"{name}: readout dimension {row.readout_dimension}, of {row.conditions} conditions."
        for name, row in zip(series_names(results, summary), summary.itertuples(), strict=True)
    ]
    return Drawing(
        figure,
        rows,
        "Readout dimension",
        "The dimension is the last number of conditions above the dotted line.",
        found,
        METHOD,
    )
