"""Memory and time for each job, scaled from the size of its input. Clusters need both before the job starts."""

import math
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from dimflow.study.jobs import Jobs
from dimflow.study.views import files_of_source

MEGABYTE = 10**6
# Compressed images, and 16-bit samples, grow by about this much as float32.
GROWTH = {"images": 8, "recordings": 2, "audio": 2}
USUAL_COLUMNS = {"images": 512, "audio": 200}


class Cost(NamedTuple):
    start_mb: int
    # Of the input, held at once.
    copies: float
    start_minutes: float
    minutes_per_gb: float
    # Exact searches that the job amounts to.
    searches: float = 0


COSTS = {
    "simulate": Cost(600, 2, 0.5, 1),
    "read_images": Cost(600, 1, 2, 2),
    "preprocess": Cost(800, 3, 0.5, 5),
    "embed": Cost(3000, 0.5, 5, 0),
    "layers": Cost(4000, 0.5, 10, 0, 30),
    "timescale": Cost(600, 2, 0.5, 2),
    "neighbors": Cost(600, 6, 0.5, 2, 1),
    "estimate": Cost(600, 2, 0.5, 0.3, 0.02),
    "analyze": Cost(1000, 8, 3, 2, 10),
}
GPU_RULES = ("embed", "layers")
OTHER = Cost(1500, 0, 10, 0)
# Slow enough for a job that was promised a GPU and has to do without.
IMAGES_PER_MINUTE = 600
# Point-pair coordinates a minute, on one modest core.
SEARCH_RATE = 5e11


class Demands:
    def __init__(self, jobs: Jobs) -> None:
        self.jobs, self._sizes = jobs, cache(self._sizes_of)

    def _sizes_of(self, dataset: str) -> dict[str, float]:
        """Roughly the bytes of each item as float32."""
        view = self.jobs.views[dataset]
        published = files_of_source(self.jobs.config, view.dataset.source)
        growth = GROWTH.get(view.dataset.kind, 1)
        drawn = 4 * (view.dataset.samples or 10_000) * (getattr(view.dataset, "ambient_dim", None) or 200)

        def size(file: str) -> float:
            if view.downloaded:
                return published[file].size or 3 * MEGABYTE
            path = Path(file)
            return 200 * MEGABYTE if path.is_dir() else path.stat().st_size if path.exists() else 3 * MEGABYTE

        return {name: growth * sum(map(size, item.files)) or drawn for name, item in view.items.items()}

    def _of(self, wildcards: Mapping[str, str]) -> list[float]:
        sizes = self._sizes(wildcards["dataset"]) if "dataset" in wildcards else {}
        return [sizes[wildcards["item"]]] if "item" in wildcards else list(sizes.values())

    def is_large(self, dataset: str) -> bool:
        """Whether a job that loops over the dataset's items is worth threads, and a submission, of its own."""
        return len(self.jobs.views[dataset].items) > 50

    def memory_mb(self, rule: str, wildcards: Mapping[str, str], attempt: int) -> int:
        cost = COSTS.get(rule, OTHER)
        return math.ceil(
            (cost.start_mb + cost.copies * max(self._of(wildcards), default=0) / MEGABYTE)
            * 2 ** (attempt - 1)
        )

    def minutes(self, rule: str, wildcards: Mapping[str, str], attempt: int) -> int:
        cost = COSTS.get(rule, OTHER)
        total = cost.start_minutes
        for size in self._of(wildcards):
            dataset = self.jobs.views[wildcards["dataset"]].dataset
            columns = USUAL_COLUMNS.get(dataset.kind, 64)
            rows = min(size / 4 / columns, dataset.samples or math.inf)
            work = min(rows, dataset.queries or math.inf) * rows * columns
            total += cost.minutes_per_gb * size / 1e9 + cost.searches * work / SEARCH_RATE
            total += rows / IMAGES_PER_MINUTE * (rule in GPU_RULES)
        return math.ceil(total * 2 ** (attempt - 1))

    def placement(self, rule: str) -> dict[str, int | str]:
        """Only the jobs that run a model ask for a GPU. The others are too short to be worth its queue."""
        cluster, device = self.jobs.config.cluster, self.jobs.config.device
        # A cluster may have no GPUs at all, so `auto` asks for one only where it is told of a partition for them.
        on_gpu = rule in GPU_RULES and (
            device == "cuda" or (device == "auto" and bool(cluster.gpu_partition))
        )
        partition = (on_gpu and cluster.gpu_partition) or cluster.partition
        wanted: dict[str, Any] = {
            "slurm_account": cluster.account,
            "slurm_partition": partition,
            "gpu": int(on_gpu),
        }
        return {name: value for name, value in wanted.items() if value}
