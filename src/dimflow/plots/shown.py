"""The results as figures show them: in the config's order, under its labels, and cut to what can be drawn."""

from copy import copy
from functools import cache
from typing import Any

import pandas as pd

from dimflow.plots.style import CHOSEN_COLOURS
from dimflow.stats.results import MOST_DRAWN, Results


def as_shown(results: Results, every_dataset: bool) -> Results:
    labels, order = (results.config["figures"][key] for key in ("labels", "order"))
    CHOSEN_COLOURS.update(
        {labels.get(name, name): colour for name, colour in results.config["figures"]["colors"].items()}
    )

    def label(level: Any) -> Any:
        return labels.get(level, level)

    def place(level: Any) -> int:
        return order.index(level) if level in order else len(order)

    def restyled(rows: pd.DataFrame) -> pd.DataFrame:
        if "dataset" in rows and not every_dataset:
            rows = rows[rows["dataset"].isin(rows["dataset"].unique()[:MOST_DRAWN])]
        if order and "condition" in rows:
            keys = rows.assign(
                dataset=pd.factorize(rows["dataset"])[0], condition=rows["condition"].map(place)
            )
            rows = rows.loc[keys.sort_values(["dataset", "condition"], kind="stable").index]
        named = {
            name: rows[name].map(label)
            for name in ("condition", "condition_a", "condition_b")
            if labels and name in rows
        }
        if labels and "contrast" in rows:
            named["contrast"] = rows["contrast"].map(lambda pair: " - ".join(map(label, pair.split(" - "))))
        return rows.assign(**named)

    def described(about: dict[str, Any]) -> dict[str, Any]:
        values = about["design"]["values"]
        return about | {
            "conditions": list(map(label, sorted(about["conditions"], key=place))),
            "true_dimensions": {label(name): truth for name, truth in about["true_dimensions"].items()},
            "design": (
                about["design"]
                | {
                    "values": {
                        name: {item: label(one) for item, one in own.items()} for name, own in values.items()
                    }
                }
            ),
            "levels": {
                name: list(map(label, sorted(dict.fromkeys(own.values()), key=place)))
                for name, own in values.items()
            },
        }

    shown = copy(results)
    shown.table = cache(lambda name: restyled(results.table(name)))
    shown.estimates = restyled(results.estimates)
    shown.datasets = {name: described(about) for name, about in results.datasets.items()}
    return shown
