"""Time, memory and cores for each job. Each is about twice what was measured on one modest core; a GPU's is a guess."""

import math
import re
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import NamedTuple

from dimflow.analyses.dimension import MOST_POINTS
from dimflow.io.folders import walk
from dimflow.study.jobs import Study

# A job that takes longer than this on one core is worth a submission of its own, and a search a GPU.
LARGE_SECONDS, GPU_SECONDS = 60, 600
MOST_THREADS = 32
# Of a point's coordinates times a query's, in a second.
SEARCH_RATE = 5e10
# The searches that an analysis amounts to.
SEARCHES = {
    "dimension": 3,
    "factors": 30,
    "time_course": 4,
    "scalp": 8,
    "intervals": 1,
    "nulls": 12,
    "shuffle": 6,
    "regions": 8,
    "sample_size": 3,
    "scale": 4,
    "hull": 30,
    "hidalgo": 30,
}


class Size(NamedTuple):
    rows: float
    columns: float


class Cost(NamedTuple):
    # On one core, and beyond what starting takes.
    seconds: float
    megabytes: float


def _stored_size(path: str) -> Size | None:
    """From the header of a .npy file."""
    try:
        with Path(path).open("rb") as file:
            shape = re.search(rb"'shape': \(([\d, ]+)\)", file.read(256))
    except OSError:
        return None
    rows, *others = map(int, re.findall(rb"\d+", shape[1])) if shape else [0]
    return Size(rows, math.prod(others)) if others else None


class Demands:
    """A job's sizes are those of its stored points. Until those exist, they are guessed from the input files."""

    def __init__(self, study: Study, points: str) -> None:
        self.study, self.points, self._source = study, points, cache(self._source_of)

    def _source_of(self, dataset: str, item: str) -> tuple[float, Size]:
        """The megabytes of an item's files, and the size that they suggest."""
        view = self.study.views[dataset]
        own, files = view.dataset, view.items[item].files
        if own.simulated or not files:
            size = Size(own.samples or 10_000, getattr(own, "ambient_dim", None) or 64)
            return 4 * size.rows * size.columns / 1e6, size
        if view.published:
            total = sum(view.published[file].size or 3e6 for file in files)
        else:
            inside = [
                f"{file}/{name}"
                for file in files
                if len(files) == 1 and Path(file).is_dir()
                for name in walk(Path(file))
            ]
            total = sum(Path(file).stat().st_size for file in inside or files)
            if inside:
                return total / 1e6, Size(len(inside), 512)
        columns = 512 if own.has_images and own.stimuli in ("images", "texts") else 64
        stored = _stored_size(files[0]) if own.kind == "matrix" and files[0].endswith(".npy") else None
        return total / 1e6, stored or Size(total * own.values_per_byte / columns, columns)

    def _size(self, dataset: str, representation: str, item: str) -> Size:
        view = self.study.views[dataset]
        stored = _stored_size(
            self.points.format(dataset=view.owner, representation=representation, item=item)
        )
        rows, columns = stored or self._source(dataset, item)[1]
        return Size(min(rows, view.dataset.samples or rows), columns)

    def _cost_of_item(self, rule: str, wildcards: Mapping[str, str], item: str) -> Cost:
        dataset, k = wildcards["dataset"], self.study.config.k_max
        if rule in ("simulate", "read_images", "preprocess"):
            source = self._source(dataset, item)[0]
            return Cost(source / 12, source * (1 if rule == "read_images" else 5))
        rows, columns = self._size(
            dataset, "raw" if rule in ("embed", "layers") else wildcards.get("representation", "raw"), item
        )
        analysis = wildcards.get("analysis", "")
        rows = min(rows, MOST_POINTS) if analysis == "dimension" else rows
        queries, held = min(rows, self.study.views[dataset].dataset.queries or rows), 4 * rows * columns / 1e6
        # In few columns, most pairs are never looked at.
        search = (
            queries * (min(rows, 50_000) if columns < 8 else rows) * max(columns, 16) / SEARCH_RATE
            + queries * k / 4e6
        )
        lists, tle = queries * k * 32 / 1e6, queries * k**2 * (columns + 100) / 1e11
        estimator = {"tle": tle, "mle": tle / 50, "mom": tle / 50}.get(
            wildcards.get("estimator", ""), search + rows / 500
        )
        passes = rows / (40 if self.on_gpu("embed", wildcards) else 3)
        return {
            "pixels": Cost(rows / 2000, 3 * held),
            "timescale": Cost(held / 10, 4 * held),
            "embed": Cost(passes, 1500 + 3 * held),
            "layers": Cost(2 * passes + rows / 4, 2500),
            "neighbors": Cost(search, 3 * held + lists),
            "compare": Cost(
                20 * search * len(self.study.views[dataset].representations) ** 2, 20 * held + lists
            ),
            "estimate": Cost(estimator, held + lists / 3),
            "analyze": Cost(
                SEARCHES.get(analysis, 2) * (search + tle / 10) + tle * (analysis == "intervals"),
                (12 if analysis == "dimension" else 6) * held + 2 * lists,
            ),
        }[rule]

    def cost(self, rule: str, wildcards: Mapping[str, str]) -> Cost:
        if rule == "experiment":
            return Cost(600, 500)
        if "dataset" not in wildcards:
            return Cost(60 + sum(2 + len(view.items) / 20 for view in self.study.views.values()), 600)
        items = [wildcards["item"]] if "item" in wildcards else self.study.views[wildcards["dataset"]].items
        costs = [self._cost_of_item(rule, wildcards, item) for item in items]
        return Cost(sum(cost.seconds for cost in costs), max(cost.megabytes for cost in costs))

    def threads(self, rule: str, wildcards: Mapping[str, str]) -> int:
        """Small jobs run side by side instead. A search gains most from threads, and Hidalgo has four chains."""
        wanted = self.cost(rule, wildcards).seconds / (1 if rule == "neighbors" else 30)
        return min(MOST_THREADS, max(4 if wildcards.get("analysis") == "hidalgo" else 1, int(wanted)))

    def on_gpu(self, rule: str, wildcards: Mapping[str, str]) -> bool:
        """A cluster may have no GPUs at all, so `auto` asks for one only where it is told of a partition for them."""
        config = self.study.config
        if not (config.device == "cuda" or (config.device == "auto" and config.cluster.gpu_partition)):
            return False
        return rule in ("embed", "layers") or (
            rule == "neighbors" and self.cost(rule, wildcards).seconds > GPU_SECONDS
        )

    def partition(self, rule: str, wildcards: Mapping[str, str]) -> str | None:
        cluster = self.study.config.cluster
        return (self.on_gpu(rule, wildcards) and cluster.gpu_partition) or cluster.partition
