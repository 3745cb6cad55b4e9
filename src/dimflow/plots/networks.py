"""The linear rank of trained low-rank networks."""

import numpy as np

from dimflow.plots.facets import log_axis
from dimflow.plots.style import Drawing, grid
from dimflow.stats.results import Results


def draw(results: Results) -> Drawing:
    rows = results.table("networks")
    figure, [[panel]] = grid(1, 1, 5.5, 2.8)
    for network in results.provenance["networks"]:
        values = np.maximum(network["singular_values"], 1e-17)
        label = f"{network['dataset']}\nR = {network['rank']}, {network['inputs']} input" + "s" * (
            network["inputs"] > 1
        )
        panel.plot(np.arange(1, len(values) + 1), values, "o-", markersize=3, label=label)
    log_axis(panel, "y")
    panel.set(xlabel="Component", ylabel="Relative singular value", title="Noise-free state (simulated)")
    figure.legend(loc="outside right upper", fontsize=7)
    return Drawing(figure, rows)
