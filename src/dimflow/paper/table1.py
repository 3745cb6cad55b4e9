"""The paper's Table 1, measured again and set beside its printed values."""

from typing import Any

import pandas as pd

from dimflow.stats.results import Results

PRINTED_K = (10, 20, 30, 40, 50)
# Only ever compared against; nothing is computed from them.
PRINTED = {
    "ieeg": (8.973, 7.828, 7.283, 6.904, 6.655),
    "eeg": (11.157, 9.646, 8.931, 8.465, 8.166),
    "rain": (63.712, 56.880, 53.863, 51.770, 50.230),
    "car_horn": (25.985, 23.735, 23.224, 22.783, 22.387),
    "airplane": (49.041, 45.547, 44.712, 44.121, 43.504),
    "church_bells": (44.832, 43.617, 43.490, 43.351, 43.131),
    "gaussian_noise": (75.635, 67.507, 63.963, 61.497, 59.492),
    "uniform_noise": (77.388, 67.649, 63.649, 61.317, 59.518),
    "sine_waves": (4.041, 6.485, 8.723, 10.887, 12.991),
}
SIGNAL = {"id": "dimension", "low": "dimension_low", "high": "dimension_high"}
COLUMNS = [
    "group",
    "signal",
    "dataset",
    "protocol",
    "k",
    "id",
    "sd",
    "units",
    "paper",
    "difference",
    "percent",
]


def table(results: Results) -> pd.DataFrame:
    units = results.by_subject()
    units = units[(units["estimator"] == "mle") & units["k"].isin(PRINTED_K)]
    rows = []
    for group in ("ieeg", "eeg", "sounds", "synthetic"):
        for origin in results.config["paper"][group]:
            for dataset in results.names(origin=origin, band=""):
                found = units[units["dataset"] == dataset]
                signal = {
                    "sounds": found["condition"],
                    "synthetic": results.config["datasets"][origin]["source"],
                }
                means = (
                    found.assign(signal=signal.get(group, group))
                    .groupby(["signal", "k", "subject"], sort=False)["id"]
                    .mean()
                )
                for (name, k), ids in means.groupby(["signal", "k"], sort=False):
                    if name in PRINTED:
                        paper, mean = PRINTED[name][PRINTED_K.index(k)], ids.mean()
                        measured = (
                            k,
                            mean,
                            ids.std(),
                            len(ids),
                            paper,
                            mean - paper,
                            100 * (mean / paper - 1),
                        )
                        rows.append(
                            (group, name, dataset, results.protocol(dataset) or "as published", *measured)
                        )
    order = {name: at for at, name in enumerate(PRINTED)}
    found = pd.DataFrame(rows, columns=COLUMNS)
    signal = pd.DataFrame(
        [_signal(results, row) for row in found.itertuples()], columns=list(SIGNAL.values())
    )
    return found.join(signal).sort_values("signal", key=lambda names: names.map(order), kind="stable")


def _signal(results: Results, row: Any) -> dict[str, float]:
    """The medians of `dimension` over a row's items."""
    if not results.has("dimension"):
        return {}
    own = results.table("dimension").query("dataset == @row.dataset")
    own = own[own["condition"] == row.signal] if row.group == "sounds" else own
    return own[list(SIGNAL)].median().rename(SIGNAL).to_dict()
