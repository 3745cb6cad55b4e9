"""An analysis's figure from its own tables, outside any study."""

from collections import defaultdict
from importlib import import_module
from io import BytesIO
from typing import Any

import matplotlib
import pandas as pd
from matplotlib.figure import Figure

from dimflow.plots.style import use_theme
from dimflow.stats.results import NO_K, Results

LABELS = {"dataset": "", "representation": "raw", "item": "all", "subject": "", "condition": ""}
NO_TESTS = pd.DataFrame(columns=["dataset", "term", "contrast", "p_bonferroni"])


class Alone(Results):
    def __init__(self, tables: dict[str, pd.DataFrame]) -> None:
        own = {name: table.assign(**LABELS) for name, table in tables.items()}
        own = {name: table.fillna({"k": NO_K}) if "k" in table else table for name, table in own.items()}
        self.files, self.table = dict.fromkeys(own), defaultdict(lambda: NO_TESTS, own).__getitem__  # type: ignore[assignment]
        self.datasets = {"": {"simulated": False, "owner": "", "true_dimensions": {}}}
        self.provenance, self.config, self.alpha = {"networks": []}, {"models": {}}, 0.05


def draw(name: str, tables: dict[str, pd.DataFrame]) -> Figure:
    with matplotlib.rc_context():
        use_theme()
        figure: Any = import_module(f"dimflow.plots.{name}").draw(Alone(tables)).figure

    def png() -> bytes:
        figure.savefig(image := BytesIO(), dpi=110)
        return image.getvalue()

    # A notebook shows a figure by itself only once pyplot has been used.
    figure._repr_png_ = png
    return figure
