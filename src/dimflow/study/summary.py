"""The tables and figures that a study gets, and the jobs that make them."""

import json
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Any

from dimflow.estimators.catalog import ESTIMATORS
from dimflow.study.analyses import ANALYSES, EXPERIMENTS
from dimflow.study.datasets import Recordings
from dimflow.study.fingerprints import PACKAGE, code_hash, digest, files_hash
from dimflow.study.graph import Task
from dimflow.study.jobs import Jobs
from dimflow.study.views import View

COLLECTED = ("estimates.tsv", "items.tsv", "inputs.tsv", "left_out.tsv", "provenance.json")


class Summary:
    def __init__(self, jobs: Jobs) -> None:
        self.jobs, self.config, self.results = jobs, jobs.config, jobs.results
        self.views = list(jobs.views.values())
        self.collected = [f"{self.results}/{name}" for name in COLLECTED]
        self.report_page = f"{self.results}/report.html"
        self.captions = f"{self.results}/figures/captions.json"
        # Where files are kept and where they come from changes no result.
        self.portable_config = self.config.model_dump(
            mode="json",
            exclude={"data_dir": True, "device": True, "cluster": True, "sources": {"__all__": {"mirrors"}}},
        )

    @cached_property
    def marker(self) -> str:
        """A file named after every setting and all code. If it is missing, the summaries are out of date.

        Unlike Snakemake's own records, it outlives the deletion of .snakemake/.
        """
        # A search's settings follow from its plan's, and cannot be known before that is made.
        settings = [
            self.jobs.task(rule, **where).settings
            for rule, where in self.jobs.stored_jobs()
            if rule != "neighbors"
        ]
        settings += [code_hash(self.jobs.scripts / "neighbors.py"), repr(self.portable_config)]
        settings += [repr(view.remarks) for view in self.views]
        return f"{self.results}/.settings/{digest(''.join(settings))}"

    def discard_if_stale(self) -> None:
        """Called as a run starts, so that old statistics cannot outlast a failure and pass for new.

        Users keep files of their own in these folders, so only those that a run declared are removed.
        """
        if Path(self.marker).exists():
            return
        markers = Path(self.marker).parent
        listing = markers / "summaries.json"
        files = [*self.collected, self.report_page, self.captions, *self.table_files]
        files += self.figure_files("png", "pdf", "tsv")
        declared = [str(Path(file).relative_to(self.results)) for file in files]
        earlier = json.loads(listing.read_bytes()) if listing.exists() else []
        for name in {*earlier, *declared}:
            (self.results / name).unlink(missing_ok=True)
        for marker in markers.glob("[0-9a-f]" * len(Path(self.marker).name)):
            marker.unlink()
        markers.mkdir(parents=True, exist_ok=True)
        listing.with_suffix(".partial").write_text(json.dumps(declared))
        listing.with_suffix(".partial").replace(listing)

    @cached_property
    def stored_files(self) -> dict[str, list[str]]:
        """By dataset; experiments come under ''."""
        files: dict[str, list[str]] = {}
        for rule, where in self.jobs.stored_jobs():
            files.setdefault(where.get("dataset", ""), []).append(self.jobs.path(rule, **where))
        return files

    @cached_property
    def records(self) -> dict[str, list[str]]:
        """The files that each analysis or experiment of this study writes."""
        found: dict[str, list[str]] = {name: [] for name in ANALYSES | EXPERIMENTS}
        for rule, where in self.jobs.stored_jobs():
            if rule in ("analyze", "layers", "experiment"):
                found[where.get("analysis") or where.get("experiment") or rule].append(
                    self.jobs.path(rule, **where)
                )
        return {name: paths for name, paths in found.items() if paths}

    @property
    def joined(self) -> list[str]:
        """The tables that are joined from those files."""
        parts = {name: (ANALYSES | EXPERIMENTS)[name].parts for name in self.records}
        return [table for name in parts for table in (name, *(f"{name}_{part}" for part in parts[name]))]

    def receipts(self) -> list[str]:
        readers = ("read_images", "preprocess", "embed", "layers")
        tasks = (self.jobs.task(rule, **where) for rule, where in self.jobs.stored_jobs() if rule in readers)
        return [receipt for task in tasks for receipt in task.receipts]

    @cached_property
    def tables(self) -> list[str]:
        """Each is made by the module of that name in dimflow.stats, in this order."""
        embedded = [view for view in self.views if len(view.representations) > 1]
        roles = self.config.paper
        applies = {
            "conditions": True,
            "wilcoxon": any(view.compares_conditions for view in self.views),
            "reliability": any(map(_has_retests, self.views)),
            "artefacts": any(isinstance(view.dataset, Recordings) for view in self.views),
            "compression": bool(embedded),
            "spread": len(embedded) >= 3,
            "matched": "sample_size" in self.records,
            "networks": any(str(view.dataset.source).endswith("_network") for view in self.views),
            "table1": bool(roles and roles.table1),
            "claims": bool(roles),
        }
        return [name for name, wanted in applies.items() if wanted]

    @cached_property
    def figures(self) -> dict[str, list[str]]:
        """For each file name, the module in dimflow.plots that draws it, then that module's arguments."""
        figures = {name: [name] for name in ("table1",) if name in self.tables}
        if "compression" in self.tables:
            figures["embedding"] = ["embedding"]
        for view in self.views:
            if view.name == view.origin and view.compares_conditions:
                figures[f"conditions_{view.name}"] = ["conditions", view.name]
            if view.compares_conditions and len(view.conditions) > 2 and not view.band:
                figures[f"wilcoxon_{view.name}"] = ["wilcoxon", view.name]
            if view.band:
                figures[f"bands_{view.origin}"] = ["bands", view.origin]
        with_k = ["id_vs_k"] * any(ESTIMATORS[name].least_k for name in self.config.estimators)
        return figures | {name: [name] for name in [*with_k, *self.records, *{"networks"} & set(self.tables)]}

    @property
    def table_files(self) -> list[str]:
        return [f"{self.results}/stats/{name}.tsv" for name in self.tables + self.joined]

    def figure_files(self, *suffixes: str) -> list[str]:
        return [f"{self.results}/figures/{name}.{suffix}" for name in self.figures for suffix in suffixes]

    def _task(self, script: str, settings: dict[str, Any], inputs: list[str], modules: list[str]) -> Task:
        return self.jobs.make_task(
            script, script, settings | {"results": str(self.results)}, inputs, modules=tuple(modules)
        )

    def collect(self) -> Task:
        cells = [
            self.jobs.path(rule, **where) for rule, where in self.jobs.stored_jobs() if rule == "estimate"
        ]
        # As text, so that the datasets keep their order.
        settings = {"config": json.dumps(self.portable_config), "tables": self.tables + self.joined}
        return self._task("collect", settings, [self.marker, *cells, *chain(*self.records.values())], [])

    def stats(self) -> Task:
        settings = {
            "tables": self.tables,
            "joined": self.joined,
            "records": list(chain(*self.records.values())),
        }
        return self._task(
            "stats", settings, self.collected, [f"dimflow.stats.{name}" for name in self.tables]
        )

    def plots(self) -> Task:
        modules = [f"dimflow.plots.{module}" for module, *_ in self.figures.values()]
        return self._task(
            "plots", {"figures": list(self.figures.items())}, self.collected + self.table_files, modules
        )

    def report(self) -> Task:
        inputs = self.collected + self.table_files + self.figure_files("png") + [self.captions]
        # The page's template is no module, so the hash of the code does not cover it.
        return self._task(
            "report", {"template": files_hash([str(PACKAGE / "report" / "page.html")])}, inputs, []
        )


def _has_retests(view: View) -> bool:
    visits = {(item.subject, item.condition, item.session) for item in view.items.values()}
    return view.dataset.kind == "recordings" and len({visit[:2] for visit in visits}) < len(visits)
