"""The tables and figures that a study gets, and the jobs that make them."""

import shutil
from functools import cached_property
from typing import Any

from dimflow.study.datasets import Recordings
from dimflow.study.fingerprints import code_hash, digest
from dimflow.study.jobs import Jobs, Task
from dimflow.study.views import View

COLLECTED = ("estimates.tsv", "items.tsv", "provenance.json")


class Summary:
    def __init__(self, jobs: Jobs) -> None:
        self.jobs, self.config, self.results = jobs, jobs.config, jobs.results
        self.views = list(jobs.views.values())
        self.collected = [f"{self.results}/{name}" for name in COLLECTED]
        self.report_page = f"{self.results}/report.html"
        self.captions = f"{self.results}/figures/captions.json"
        # Where files are kept and where they come from changes no result.
        self.portable_config = self.config.model_dump(
            mode="json", exclude={"data_dir": True, "device": True, "sources": {"__all__": {"mirrors"}}}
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
        return f"{self.results}/.verified/{digest(''.join(settings))}"

    def discard_if_stale(self) -> None:
        """Called as a run starts, so that old statistics cannot outlast a failure and pass for new."""
        if not (self.results / ".verified" / self.marker.rpartition("/")[2]).exists():
            for folder in (".verified", "stats", "figures"):
                shutil.rmtree(self.results / folder, ignore_errors=True)
            for name in (*COLLECTED, "report.html"):
                (self.results / name).unlink(missing_ok=True)

    def stored_files(self) -> list[str]:
        return [path for rule, where in self.jobs.stored_jobs() for path in self.jobs.outputs(rule, **where)]

    def receipts(self) -> list[str]:
        readers = ("read_images", "preprocess", "embed")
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
        return figures | {"id_vs_k": ["id_vs_k"]}

    @property
    def table_files(self) -> list[str]:
        return [f"{self.results}/stats/{name}.tsv" for name in self.tables]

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
        return self._task("collect", {"config": self.portable_config, "marker": self.marker}, cells, [])

    def stats(self) -> Task:
        return self._task(
            "stats",
            {"tables": self.tables},
            self.collected,
            [f"dimflow.stats.{name}" for name in self.tables],
        )

    def plots(self) -> Task:
        modules = [f"dimflow.plots.{module}" for module, *_ in self.figures.values()]
        return self._task(
            "plots", {"figures": list(self.figures.items())}, self.collected + self.table_files, modules
        )

    def report(self) -> Task:
        inputs = self.collected + self.table_files + self.figure_files("png") + [self.captions]
        return self._task("report", {}, inputs, [])


def _has_retests(view: View) -> bool:
    visits = {(item.subject, item.condition, item.session) for item in view.items.values()}
    return view.dataset.kind == "recordings" and len({visit[:2] for visit in visits}) < len(visits)
