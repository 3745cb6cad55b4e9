"""The settings that decide each job's result. The rules in workflow/ say what it reads and writes."""

import json
import re
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from dimflow.analyses.catalog import ANALYSES, EXPERIMENTS
from dimflow.core.arrays import APART
from dimflow.core.bundle import workflow_root
from dimflow.core.errors import InputError, located, suggestion
from dimflow.embed.settings import Embedding
from dimflow.estimators.catalog import ESTIMATORS, NEED_ONLY_DISTANCES, ON_ALL_POINTS, checked_name
from dimflow.io.settings import Analyzing, Estimating, Planning, Preprocessing, Searching, Timing
from dimflow.kinds.catalog import reading_of
from dimflow.kinds.items import require_file
from dimflow.kinds.recordings.settings import Simulation
from dimflow.study.checksums import SCRATCH, digest, write_whole
from dimflow.study.config import parse_config
from dimflow.study.fingerprints import code_hash, files_hash
from dimflow.study.stimuli import leaders
from dimflow.study.views import expand

# An item with more files than this passes them in a list.
MOST_FILES = 16
# Snakemake would take these for wildcards and variables, and a script the last for an option.
UNSPEAKABLE = re.compile(r"[{}<]|^-")


class Work(NamedTuple):
    # One JSON text with sorted keys, since Snakemake compares separate params as an unordered set.
    settings: str
    # Of the settings, the code and the input files' contents. A job reruns when it changes, and records it.
    fingerprint: str


def work(script: str, settings: Any, content: Any = None, *modules: str) -> Work:
    """`modules` are those that the script imports by name."""
    text = json.dumps(settings._asdict() if isinstance(settings, tuple) else settings, sort_keys=True)  # type: ignore[attr-defined]
    code = code_hash(workflow_root() / "scripts" / f"{script}.py", *(f"dimflow.{name}" for name in modules))
    return Work(text, digest(repr((text, code, content))))


def list_file(content: dict[str, Any], ending: str = ".json") -> str:
    """Whatever would make a command grow with the study goes in a file. Its name is its hash, so it is never stale."""
    text = json.dumps(content)
    if not (path := SCRATCH / "lists" / f"{digest(text)}{ending}").exists():
        write_whole(path, text)
    return str(path)


class Study:
    """The methods that return Work are named after their rules, and take those rules' wildcards."""

    def __init__(self, given: Mapping[str, Any]) -> None:
        self.config = parse_config(given)
        self.views = expand(self.config)
        self.leaders = leaders(self.views)
        self.files, self.items = cache(self._files), cache(self._items)
        for name in {name for view in self.views.values() for name in view.dataset.models}:
            source = self.config.models[name].source
            if self.config.models[name].is_own:
                with located(f"models.{name}"):
                    list(map(require_file, self.model_files(name)))
                continue
            if self.model_files(name) and self.config.models[name].revision:
                raise InputError(f"models.{name}: 'revision' does not apply to a folder. Remove it.")
            if not self.model_files(name) and (
                Path(source).exists() or source.startswith(("/", ".")) or source.count("/") > 1
            ):
                raise InputError(
                    f"models.{name}: {source} is not a folder with a config.json. Correct 'source'."
                )

    def _files(self, dataset: str, item: str) -> list[str]:
        """An item's files as its job is given them: by their paths, or in one list."""
        view = self.views[dataset]
        files = list(view.items[item].files)
        if view.published:
            names = [f"{view.dataset.source}/{file}" for file in files]
            return [
                list_file(
                    {"files": names, "downloaded": [view.published[file] for file in files]}, ".files.json"
                )
            ]
        if len(files) > MOST_FILES or any(map(UNSPEAKABLE.search, files)):
            return [list_file({"files": files, "downloaded": []}, ".files.json")]
        return files

    def _items(self, dataset: str) -> str:
        """The list of a dataset's items, with their labels."""
        view = self.views[dataset]
        labels = [
            {
                "item": name,
                "subject": item.subject,
                "session": item.session,
                "condition": item.condition,
                "name": view.name_of(name),
            }
            for name, item in view.items.items()
        ]
        return list_file({"items": labels})

    def model_files(self, model: str) -> list[str]:
        if (own := self.config.models[model]).is_own:
            place = own.source.rpartition(":")[0]
            code = place if place.endswith(".py") else place.replace(".", "/") + ".py"
            return [str(own.weights), *[code] * (code == place or Path(code).is_file())]
        folder = Path(self.config.models[model].source)
        return (
            sorted(str(file) for file in folder.iterdir() if file.is_file())
            if (folder / "config.json").is_file()
            else []
        )

    def download(self, dataset: str, item: str) -> Work:
        source = self.views[dataset].dataset.source or ""
        return work(
            "download",
            {"source": source, "mirrors": getattr(self.config.sources.get(source), "mirrors", None)},
        )

    def download_model(self, dataset: str, item: str, user: str, representation: str) -> Work:
        return work(
            "download_model", self.config.models[representation].model_dump(include={"source", "revision"})
        )

    def simulate(self, dataset: str, item: str) -> Work:
        view = self.views[dataset]
        simulation, recording = getattr(view.dataset, "simulation", None) or Simulation(), view.items[item]
        settings = simulation.model_dump(include={"channels", "seconds"}) | {
            "dimension": simulation.dimensions[recording.condition],
            "seed": [self.config.seed, dataset, recording.subject, recording.condition],
        }
        return work("simulate", settings)

    def preprocess(self, dataset: str, item: str, script: str = "preprocess") -> Work:
        view = self.views[dataset]
        kind, files = view.dataset.kind, view.items[item].files
        scores = [name for name in [view.analyses.get("windows", {}).get("score")] if name]
        reading = reading_of(
            view.dataset,
            view.items[item],
            view.band,
            [self.config.seed, self.leaders.get(dataset, dataset), item],
            scores,
        )
        if view.dataset.source == "simulated_eeg":
            content = self.simulate(view.origin, item).fingerprint
        else:
            # The name of a download's list covers its checksums.
            content = repr(self.files(dataset, item)) + files_hash(() if view.published else files)
        return work(script, Preprocessing(kind, reading._asdict()), content, f"kinds.{kind}.read")

    def read_images(self, dataset: str, item: str = "all") -> Work:
        return self.preprocess(dataset, item, "read_images")

    def pixels(self, dataset: str, item: str) -> Work:
        return work("pixels", self.views[dataset].dataset.model_dump(include={"raw_size"}))

    def _embedding(self, dataset: str, representation: str) -> Embedding:
        own = self.views[dataset].dataset.model_dump(include={"model_input", "raw_size"})
        shrink_to = own["raw_size"] if own.get("model_input") == "raw" else None
        model = self.config.models[representation].model_dump(include=set(Embedding._fields))
        return Embedding(**model, stimuli=self.views[dataset].dataset.stimuli, shrink_to=shrink_to)

    def embed(self, dataset: str, representation: str, item: str) -> Work:
        return work(
            "embed", self._embedding(dataset, representation), files_hash(self.model_files(representation))
        )

    def layers(self, dataset: str, representation: str) -> Work:
        view = self.views[dataset]
        if len(view.items) > 1:
            raise InputError(
                f"datasets.{dataset}: 'layers' takes one set of stimuli, not a cohort or several classes of"
                " sound. Switch it off there."
            )
        options = view.analyses["layers"] | view.dataset.model_dump(include={"metric", "queries", "screen"})
        options |= {
            "seed": self.config.seed,
            "interval": "intervals" in view.analyses,
            "axis": view.analyses.get("axis"),
        }
        pooling = options.get("pooling") or self.config.models[representation].pooling
        options |= {"apart": getattr(view.dataset, "apart", False) and pooling == "tokens"}
        labels = {
            "dataset": dataset,
            "representation": representation,
            "item": next(iter(view.items)),
            "condition": "",
        }
        settings = self._embedding(dataset, representation)._replace(options=options, labels=labels)
        return work(
            "layers", settings, files_hash(self.model_files(representation)), *_estimator_modules(options)
        )

    def timescale(self, dataset: str, item: str) -> Work:
        view = self.views[dataset]
        stride = getattr(view.dataset, "stride", None)
        return work(
            "timescale", Timing(view.temporal == "auto", stride, view.dataset.metric, view.dataset.screen)
        )

    def plan(self, dataset: str) -> Work:
        view = self.views[dataset]
        # The published protocol, when it stands beside the corrected one, is never thinned.
        stride = getattr(view.dataset, "stride", None) if view.owner == dataset else None
        samples = None if view.dataset.draws_its_samples else view.dataset.samples
        return work(
            "plan",
            Planning(
                bool(view.temporal), view.temporal == "auto", stride, samples, view.design.compares_subjects
            ),
            self.items(dataset),
        )

    def neighbors(
        self, dataset: str, representation: str, item: str, plan: dict[str, Any] | None = None
    ) -> Work:
        view, own = self.views[dataset], self.views[dataset].dataset
        screening = (
            "none"
            if not own.screen
            else "warn"
            if own.follows_the_paper and view.temporal == "none"
            else "drop"
        )
        seed, n = [self.config.seed, view.origin, item], None if own.draws_its_samples else own.samples
        settings = Searching(
            self.config.k_max, own.metric, bool(view.temporal), own.queries, seed, screening, n
        )
        if dataset in self.leaders and n and not view.planned:
            by = next(
                filter(
                    None,
                    (
                        one.analyses.get("compare", {}).get("by")
                        for one in self.views.values()
                        if self.leaders.get(one.name) == self.leaders[dataset]
                    ),
                ),
                "",
            )
            settings = settings._replace(drawn_as=[self.leaders[dataset], by])
        if representation != "raw" and not own.embeds_its_rows:
            settings, plan = settings._replace(series=False), None
        tokens = (self.config.models[representation] if representation != "raw" else own).model_dump().get(
            "pooling"
        ) == "tokens"
        if tokens and getattr(own, "apart", False):
            settings = settings._replace(theiler_window=APART)
        if plan:
            shared = {key: plan[key] for key in ("stride", "length", "n")}
            settings = settings._replace(**shared, **plan["items"][item])
        return work(
            "neighbors",
            settings._replace(columns=settings.columns if representation == "raw" else None),
            view.temporal,
        )

    def index(self, dataset: str, representation: str) -> Work:
        return work("index", {}, self.items(dataset))

    def estimate(self, dataset: str, representation: str, estimator: str, k: str) -> Work:
        size, entry = None if k == "none" else int(k), ESTIMATORS[estimator]
        if (size is None) != (entry.least_k is None):
            raise InputError(
                f"{estimator} has {'no k' if size else 'a k'}. Ask for k{'none' if size else 20}.tsv."
            )
        if (size or 0) > self.config.k_max:
            raise InputError(
                f"k = {k} is above k_max = {self.config.k_max}. Raise k_max, or use a smaller k."
            )
        cell = dataset, representation, checked_name(estimator, [size or 3]), size
        settings = Estimating(
            *cell, entry.module, entry.module not in NEED_ONLY_DISTANCES, estimator not in ON_ALL_POINTS
        )
        return work("estimate", settings, None, f"estimators.{entry.module}")

    def analyze(self, analysis: str, dataset: str, representation: str) -> Work:
        view, function = self.views[dataset], ANALYSES[analysis].function
        if analysis not in view.analyses:
            raise InputError(
                f"datasets.{dataset}: the analysis '{analysis}' is not on. Add it to 'analyses'."
            )
        options, labels = view.analyses[analysis], {"dataset": dataset, "representation": representation}
        optional = analysis not in self.config.analyses | view.dataset.analyses
        # It applies to the representations that keep their tokens.
        optional |= analysis == "per_text" and len(view.representations) > 1
        settings = Analyzing(analysis, function, options, labels, optional)
        return work("analyze", settings, None, function.partition(":")[0], *_estimator_modules(options))

    def compared(self, dataset: str) -> list[tuple[str, str]]:
        """Each dataset and representation that a dataset's `compare` reads, its own first."""
        found = []
        for entry in [dataset, *self.views[dataset].analyses["compare"]["against"]]:
            name, _, model = entry.partition("/")
            if name not in self.views or model not in ("", *self.views[name].representations):
                known = [
                    f"{view.name}{end}"
                    for view in self.views.values()
                    for end in ("", *map("/{}".format, view.representations))
                ]
                raise InputError(
                    f"datasets.{dataset}: compare: there is no '{entry}'. {suggestion(entry, known)}"
                )
            if len(self.views[name].items) > 1:
                raise InputError(
                    f"datasets.{dataset}: compare: {name} has several items, whose rows do not pair. Give one."
                )
            found += [(name, one) for one in ([model] if model else self.views[name].representations)]
        return list(dict.fromkeys(found))

    def compare(self, dataset: str) -> Work:
        options = {
            key: value for key, value in self.views[dataset].analyses["compare"].items() if key != "against"
        }
        names = [name if model == "raw" else f"{name}/{model}" for name, model in self.compared(dataset)]
        return work(
            "compare",
            options | {"dataset": dataset, "names": names, "own": len(self.views[dataset].representations)},
        )

    def experiment(self, experiment: str) -> Work:
        function = EXPERIMENTS[experiment].function
        options = (self.config.experiments.get(experiment) or {}) | {"seed": self.config.seed}
        used = _estimator_modules(
            {"estimators": list(ESTIMATORS)} | options if experiment == "accuracy" else {}
        )
        return work(
            "experiment",
            Analyzing(experiment, function, options, {}),
            None,
            function.partition(":")[0],
            *used,
        )


def _estimator_modules(options: dict[str, Any]) -> list[str]:
    names = options.get("estimators") or filter(None, [options.get("estimator")])
    return [f"estimators.{ESTIMATORS[name].module}" for name in names]
