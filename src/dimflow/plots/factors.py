"""How well each number of factors predicts held-out rows."""

from dimflow.plots.facets import facets, items_of
from dimflow.plots.style import PALETTE, Drawing
from dimflow.stats.results import Results


def draw(results: Results) -> Drawing:
    figure, shown = facets(results, rows := results.table("factors_curve"))
    for panel, _, own in shown:
        for item, look in items_of(own):
            gain = item["log_likelihood"] - item["log_likelihood"].iloc[0]
            panel.plot(item["factors"], gain, "o-", color=PALETTE[0], **look)
            panel.plot(item["factors"][gain.idxmax()], gain.max(), "D", color=PALETTE[1], markersize=4)
        panel.set(xlabel="Factors", ylabel="Gain in held-out log likelihood")
        panel.locator_params(axis="x", integer=True)
    return Drawing(figure, rows)
