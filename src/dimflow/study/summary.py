"""The tables and figures that a study gets, and the description of it that they are made from."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from dimflow.analyses.catalog import ANALYSES, EXPERIMENTS
from dimflow.core.bundle import PACKAGE
from dimflow.core.errors import listed
from dimflow.download.catalog import SOURCES
from dimflow.estimators.catalog import ESTIMATORS
from dimflow.kinds.catalog import KINDS
from dimflow.study.fingerprints import files_hash
from dimflow.study.jobs import Study, Work, work
from dimflow.study.views import View

# Where files are kept, where they come from and what runs the jobs changes no result.
NOT_PORTABLE: Any = dict.fromkeys(("data_dir", "device", "cluster", "warm_start"), True) | {
    "sources": {"__all__": {"mirrors"}}
}


class Summary:
    def __init__(self, study: Study) -> None:
        self.config, self.views = study.config, list(study.views.values())
        wanted = {name for view in self.views for name in view.analyses}
        self.experiments = [name for name, options in self.config.experiments.items() if options is not False]
        self.analyses = [name for name in ANALYSES | EXPERIMENTS if name in {*wanted, *self.experiments}]
        # The tables that are joined from the analyses' jobs.
        self.joined = [
            name + part
            for name in self.analyses
            for part in ("", *map("_{}".format, (ANALYSES | EXPERIMENTS)[name].parts))
        ]
        self.tables = self._tables()
        self.figures = self._figures()

    def _tables(self) -> dict[str, str]:
        """Each with the module that computes it, in the order that they need one another."""
        embedded, roles = (
            [view for view in self.views if view.dataset.models and view.dataset.embeds_its_rows],
            self.config.paper,
        )
        compared = [view for view in self.views if view.is_compared]
        applies = {
            "stats.conditions": True,
            "stats.confounds": bool(compared),
            "stats.wilcoxon": any(view.compares_conditions for view in self.views),
            "stats.effects": any(view.design.values for view in self.views),
            "stats.explained": any("nulls" in view.analyses for view in compared),
            "stats.time_course_clusters": "time_course" in self.analyses,
            "stats.scalp_tests": "scalp" in self.analyses,
            "stats.reliability": any(map(_has_retests, self.views)),
            "stats.artefacts": any(view.dataset.kind == "recordings" for view in self.views),
            "stats.compression": bool(embedded),
            "stats.spread": len(embedded) >= 3,
            "stats.checkpoints": any(
                model in view.representations
                for steps in self.config.series.values()
                for model in steps.values()
                for view in self.views
            ),
            "stats.one_axis": "axis" in self.analyses,
            "stats.matched": "sample_size" in self.analyses,
            "stats.windows_cohort": any(
                "windows" in view.analyses and len(view.items) > 1 for view in self.views
            ),
            "stats.networks": any(str(view.dataset.source).endswith("_network") for view in self.views),
            "paper.table1": bool(roles and roles.table1),
            "paper.claims": bool(roles),
        }
        return {module.partition(".")[2]: module for module, wanted in applies.items() if wanted}

    def _figures(self) -> dict[str, list[str]]:
        """For each file name: the module in dimflow.plots that draws it, then that module's arguments."""
        figures = {
            name: [name]
            for name, table in [("table1", "table1"), ("embedding", "compression")]
            if table in self.tables
        }
        for view in self.views:
            if view.design.values and not view.band:
                figures[f"effects_{view.name}"] = ["effects", view.name]
            if view.name == view.origin and view.compares_conditions:
                figures[f"conditions_{view.name}"] = ["conditions", view.name]
            if view.compares_conditions and len(view.conditions) > 2 and not view.band:
                figures[f"wilcoxon_{view.name}"] = ["wilcoxon", view.name]
            if view.band:
                figures[f"bands_{view.origin}"] = ["bands", view.origin]
        # One k would draw only lone dots.
        with_k = ["id_vs_k"] * (
            len(self.config.k_values) > 1 and any(ESTIMATORS[name].least_k for name in self.config.estimators)
        )
        return figures | {
            name: [name]
            for name in [
                *with_k,
                *self.analyses,
                *(name for name in ("networks", "checkpoints") if name in self.tables),
            ]
        }

    @property
    def notes(self) -> list[str]:
        """What the user should know before any job: files set aside, and settings that go unused."""
        notes = []
        for view in (view for view in self.views if view.name == view.origin):
            reasons = defaultdict(list)
            for file, reason in view.remarks.set_aside.items():
                reasons[reason].append(file.rpartition("/")[2])
            notes += [f"{view.name}: {note}" for note in view.remarks.notes]
            notes += [
                f"{view.name}: set aside {listed(files, 5)} ({reason})" for reason, files in reasons.items()
            ]
        idle = [
            name
            for name, options in self.config.analyses.items()
            if options is not False and name not in self.analyses
        ]
        return notes + [
            f"the analysis '{name}' applies to none of the datasets, and did not run" for name in idle
        ]

    def collect(self) -> Work:
        return work("collect", {})

    def stats(self) -> Work:
        return work("stats", {"tables": list(self.tables.items())}, None, *self.tables.values())

    def plots(self) -> Work:
        return work("plots", {}, None, *(f"plots.{module}" for module, *_ in self.figures.values()))

    def report(self) -> Work:
        methods = (f"kinds.{kind}.{part}" for kind in KINDS for part in ("settings", "methods"))
        return work("report", {}, files_hash([str(PACKAGE / "report" / "page.html")]), *methods)

    def description(self) -> dict[str, Any]:
        return {
            "config": self.config.model_dump(mode="json", exclude=NOT_PORTABLE),
            "datasets": {view.name: _about(view) for view in self.views},
            "series": self.config.series,
            "tables": [*self.tables, *self.joined],
            "figures": self.figures,
            "notes": self.notes,
            "inputs": [
                row
                for view in self.views
                if view.name == view.origin and not view.dataset.simulated
                for row in _inputs(view)
            ],
            "code": [made().fingerprint for made in (self.collect, self.stats, self.plots, self.report)],
        }


def _about(view: View) -> dict[str, Any]:
    return {
        key: getattr(view, key)
        for key in ("origin", "owner", "temporal", "band", "conditions", "representations")
    } | {
        **{key: getattr(view.dataset, key) for key in ("kind", "simulated", "true_dimensions")},
        "cohort": view.is_cohort,
        "design": view.design._asdict(),
        "paired": view.compares_conditions,
        "designed": bool(view.design.values),
        "compared": view.is_compared,
        "retested": _has_retests(view),
        "credit": SOURCES[str(view.dataset.source)].credit if view.published else "",
    }


def _inputs(view: View) -> Iterator[tuple[str, ...]]:
    used = [(item.name, file) for item in view.items.values() for file in item.files]
    if view.dataset.path and all(file != view.dataset.path for _, file in used):
        used.insert(0, ("", view.dataset.path))
    yield from ((view.name, item, file, "used", "") for item, file in used)
    yield from ((view.name, "", file, "set aside", reason) for file, reason in view.remarks.set_aside.items())


def _has_retests(view: View) -> bool:
    visits = {(item.subject, item.condition, item.session) for item in view.items.values()}
    contrasted = {"session", "ses"} & view.design.values.keys()
    return view.is_cohort and not contrasted and len({visit[:2] for visit in visits}) < len(visits)
