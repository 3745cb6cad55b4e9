"""Which jobs a study has, and where each one writes."""

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from dimflow.errors import listed
from dimflow.estimators.catalog import ks_for
from dimflow.study.config import parse_config
from dimflow.study.datasets import Images
from dimflow.study.fingerprints import code_hash
from dimflow.study.views import analyses_of, expand

# Under results/<study>/.
PATHS = {
    "download": "downloads/{dataset}/{item}.json",
    "download_model": "downloads/{dataset}/{user}/{representation}.json",
    "simulate": "simulated/{dataset}/{item}.edf",
    "read_images": "images/{dataset}/record.json",
    "preprocess": "points/{dataset}/raw/{item}/record.json",
    "embed": "points/{dataset}/{representation}/all/record.json",
    "timescale": "timescales/{dataset}/{item}.json",
    "plan": "plans/{dataset}.json",
    "neighbors": "neighbors/{dataset}/{representation}/{item}/record.json",
    "index": "neighbors/{dataset}/{representation}/index.json",
    "estimate": "estimates/{dataset}/{representation}/{estimator}/k{k}.tsv",
    "analyze": "analyses/{analysis}/{dataset}/{representation}.json",
    "layers": "analyses/layers/{dataset}/{representation}.json",
    "experiment": "experiments/{experiment}.json",
}
ARRAYS = {
    "preprocess": ["points"],
    "embed": ["points"],
    "neighbors": ["distances", "indices", "used", "queries"],
}
NO_K = "none"


class Task(NamedTuple):
    script: str
    # One JSON text with sorted keys: Snakemake compares separate params as an unordered set.
    settings: str
    inputs: list[str]
    # Download receipts. They are temporary, so that the data folder is checked only when it is needed.
    receipts: list[str]


class Graph:
    def __init__(self, given: Mapping[str, Any], scripts: Path) -> None:
        self.config, self.scripts = parse_config(given), scripts
        self.results = Path("results") / self.config.study
        self.views = expand(self.config, self.results)
        self.task = cache(self._task)

    def _task(self, rule: str, **wildcards: str) -> Task:
        return getattr(self, rule)(**wildcards)

    def waits_for_plan(self, rule: str, wildcards: Mapping[str, str]) -> bool:
        return rule in ("neighbors", "index") and bool(self.views[wildcards["dataset"]].temporal)

    def path(self, rule: str, **wildcards: Any) -> str:
        return f"{self.results}/{PATHS[rule].format(**wildcards)}"

    def outputs(self, rule: str, **wildcards: Any) -> list[str]:
        main = self.path(rule, **wildcards)
        return [main, *(f"{main.rpartition('/')[0]}/{name}.npy" for name in ARRAYS.get(rule, []))]

    def stored_jobs(self) -> Iterator[tuple[str, dict[str, str]]]:
        """The rule and wildcards of every job whose output records its settings, in the order of the stages."""
        for name, view in self.views.items():
            if isinstance(view.dataset, Images):
                yield "read_images", {"dataset": name}
            for item in view.items if view.owner == name else ():
                yield "preprocess", {"dataset": name, "item": item}
                if view.temporal:
                    yield "timescale", {"dataset": name, "item": item}
            if view.temporal:
                yield "plan", {"dataset": name}
            for representation in view.representations:
                where = {"dataset": name, "representation": representation}
                if representation != "raw":
                    yield "embed", where
                for item in view.items:
                    yield "neighbors", where | {"item": item}
                yield "index", where
                for estimator in self.config.estimators:
                    for k in ks_for(estimator, self.config.k_values):
                        yield "estimate", where | {"estimator": estimator, "k": str(k or NO_K)}
                for analysis in analyses_of(self.config, view):
                    if analysis != "layers":
                        yield "analyze", where | {"analysis": analysis}
                    elif representation != "raw":
                        yield "layers", where
        for experiment, options in self.config.experiments.items():
            if options is not False:
                yield "experiment", {"experiment": experiment}

    @property
    def notes(self) -> list[str]:
        """What the user should know of the plan: files set aside, and settings that go unused."""
        notes = []
        for name, view in self.views.items():
            reasons = defaultdict(list)
            for file, reason in view.remarks.set_aside.items() if name == view.origin else ():
                reasons[reason].append(file.rpartition("/")[2])
            notes += [f"{name}: {note}" for note in view.remarks.notes if name == view.origin]
            notes += [f"{name}: set aside {listed(files, 5)} ({reason})" for reason, files in reasons.items()]
        ran = {where.get("analysis", rule) for rule, where in self.stored_jobs()}
        idle = [
            name for name, options in self.config.analyses.items() if options is not False and name not in ran
        ]
        return notes + [
            f"the analysis '{name}' applies to none of the datasets, and did not run" for name in idle
        ]

    def make_task(
        self,
        script: str,
        place: str,
        settings: dict[str, Any],
        inputs: list[str] | None = None,
        receipts: list[str] | None = None,
        modules: tuple[str, ...] = (),
    ) -> Task:
        code = code_hash(self.scripts / f"{script}.py", *modules)
        text = json.dumps(settings | {"place": place, "code": code}, sort_keys=True)
        # Snakemake would expand braces and angle brackets. The settings hold a hash of such files anyway.
        plain = [path for path in inputs or [] if "{" not in path and "}" not in path and "<" not in path]
        return Task(script, text, plain, receipts or [])
