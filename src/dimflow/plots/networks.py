"""The linear rank of trained low-rank networks."""

import numpy as np

from dimflow.collect.results import Results
from dimflow.plots.facets import log_axis
from dimflow.plots.style import Drawing, grid

METHOD = (
    "Low-rank recurrent networks were trained by gradient descent, and their noisy firing rates were analysed"
    " like recorded ones."
)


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
    found = [
        f"{row.dataset}: {row.accuracy:.1%} correct on the {row.task} task. Its noise-free state has linear"
        f" rank {row.linear_rank}, {'equal to' if row.linear_rank == row.predicted_rank else 'not'} R +"
        f" inputs = {row.rank} + {row.inputs}."
        for row in rows.itertuples()
    ]
    ranks = rows.groupby("task")["linear_rank"].min()
    if len(ranks) == 2:
        found.append(
            f"The context task takes {'more' if ranks['context'] > ranks['perceptual'] else 'no more'}"
            " dimensions than the perceptual one."
        )
    return Drawing(
        figure,
        rows,
        "Low-rank networks",
        "The state starts at zero. Values near 1e-16 are rounding.",
        found,
        METHOD,
    )
