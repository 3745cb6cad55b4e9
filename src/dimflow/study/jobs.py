"""What each job reads, and the settings that decide its result. A job reruns when those settings change."""

import json
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

from dimflow.download.catalog import addresses
from dimflow.errors import InputError
from dimflow.estimators.catalog import ESTIMATORS, NEED_ONLY_DISTANCES, ON_ALL_POINTS, checked_name
from dimflow.study.analyses import ANALYSES, EXPERIMENTS
from dimflow.study.datasets import TABLE_KEYS, Audio, Images, Recordings, Simulation
from dimflow.study.fingerprints import digest, files_hash
from dimflow.study.graph import NO_K, Graph, Task
from dimflow.study.views import View, analyses_of, analysis_options, files_of_source

# The keys of each kind of dataset that its points depend on.
PREPROCESS_KEYS = {
    "images": {"raw_size"},
    "recordings": {
        "duration",
        "resample",
        "band",
        "notch",
        "reference",
        "zscore",
        "reject",
        "channels",
        "screen",
    },
    "audio": {"rate", "window", "step", "samples"},
    "matrix": {"samples_axis", "key", "labels", "features", "covariates", "rate", *TABLE_KEYS},
    "population": {
        "source",
        "key",
        "bin",
        "smooth",
        "rate",
        "trial_length",
        "zscore",
        "covariates",
        "units",
        "rank",
        "trials",
        "samples_axis",
        *TABLE_KEYS,
    },
    "synthetic": {"source", "samples", "dimension", "ambient_dim", "noise"},
}
QMNIST_SHARED_WITH_MNIST = 10_000


class Jobs(Graph):
    """Each public method is named after a rule, and takes that rule's wildcards."""

    def __init__(self, given: Mapping[str, Any], scripts: Path) -> None:
        super().__init__(given, scripts)
        self._read_plan = cache(lambda path, _changed: json.loads(Path(path).read_bytes()))
        for name in {name for view in self.views.values() for name in view.representations[1:]}:
            source = self.config.models[name].source
            if self._model_files(name) and self.config.models[name].revision:
                raise InputError(f"models.{name}: 'revision' does not apply to a folder. Remove it.")
            if not self._model_files(name) and (
                Path(source).exists() or source.startswith(("/", ".")) or source.count("/") > 1
            ):
                raise InputError(
                    f"models.{name}: {source} is not a folder with a config.json. Correct 'source'."
                )

    def _reading(self, script: str, view: View, item: str, settings: dict[str, Any]) -> Task:
        """A task that opens the item's own files, wherever those come from."""
        files, source = list(view.items[item].files), view.dataset.source
        place = _place(view, item)
        if view.downloaded:
            published = files_of_source(self.config, source)
            content = digest(repr([published[file].checksum for file in files]))
            settings |= {
                "files": [f"{source}/{file}" for file in files],
                "content": content,
                "downloaded": True,
            }
            return self.make_task(
                script, place, settings, receipts=[self.path("download", dataset=view.name, item=item)]
            )
        simulated = source == "simulated_eeg"
        content = digest(self.simulate(view.origin, item).settings) if simulated else files_hash(files)
        return self.make_task(
            script,
            place,
            settings | {"files": files, "content": content},
            [file for file in files if not Path(file).is_dir()],
        )

    def _model_files(self, model: str) -> list[str]:
        folder = Path(self.config.models[model].source)
        return (
            sorted(str(file) for file in folder.iterdir() if file.is_file())
            if (folder / "config.json").is_file()
            else []
        )

    def download(self, dataset: str, item: str) -> Task:
        view = self.views[dataset]
        source = str(view.dataset.source)
        mirrors = self.config.sources[source].mirrors if source in self.config.sources else None
        published = files_of_source(self.config, source)
        files = [
            {"path": f"{source}/{file.path}", "checksum": file.checksum, "size": file.size}
            | {"addresses": addresses(source, file, mirrors)}
            for file in map(published.__getitem__, view.items[item].files)
        ]
        return self.make_task("download", f"datasets.{view.origin}", {"remote": files})

    def download_model(self, dataset: str, user: str, representation: str) -> Task:
        settings = self.config.models[representation].model_dump(include={"source", "revision"})
        return self.make_task("download_model", f"models.{representation}", settings)

    def simulate(self, dataset: str, item: str) -> Task:
        view = self.views[dataset]
        assert isinstance(view.dataset, Recordings)
        simulation, recording = view.dataset.simulation or Simulation(), view.items[item]
        settings = simulation.model_dump(include={"channels", "seconds"}) | {
            "dimension": simulation.dimensions[recording.condition],
            "seed": [self.config.seed, dataset, recording.subject, recording.condition],
        }
        return self.make_task("simulate", f"datasets.{dataset}", settings)

    def read_images(self, dataset: str) -> Task:
        view = self.views[dataset]
        images = view.dataset
        assert isinstance(images, Images)
        split = images.split or "test"
        usual_skip = QMNIST_SHARED_WITH_MNIST if (images.source, split) == ("qmnist", "test") else 0
        settings = {
            "bundled": images.source if images.source in images.built_in else None,
            "split": split,
            **images.model_dump(include={"key", "labels", "exclude"}),
            "skip": usual_skip if images.skip is None else images.skip,
            "samples": images.samples,
            "seed": [self.config.seed, dataset],
        }
        return self._reading("read_images", view, "all", settings)

    def preprocess(self, dataset: str, item: str) -> Task:
        view = self.views[dataset]
        kind = view.dataset.kind
        settings = view.dataset.model_dump(include=PREPROCESS_KEYS[kind])
        if kind == "images":
            images = self.path("read_images", dataset=dataset)
            return self.make_task(
                "preprocess_images", _place(view, item), settings | {"images": images}, [images]
            )
        if isinstance(view.dataset, Recordings):
            settings |= {
                "narrow_band": view.dataset.bands.get(view.band),
                "annotation": view.items[item].annotation,
            }
            settings["scores"] = view.items[item].scores
        elif kind != "matrix":
            settings["seed"] = [self.config.seed, dataset, item]
        return self._reading(f"preprocess_{kind}", view, item, settings)

    def embed(self, dataset: str, representation: str) -> Task:
        return self._through_model("embed", dataset, representation, {})

    def layers(self, dataset: str, representation: str) -> Task:
        view = self.views[dataset]
        options = analysis_options(self.config, view, "layers") | {"seed": self.config.seed}
        options |= view.dataset.model_dump(include={"metric", "queries", "screen"})
        options["interval"] = "intervals" in analyses_of(self.config, view)
        settings = {"options": options, "labels": {"dataset": dataset, "representation": representation}}
        return self._through_model("layers", dataset, representation, settings, _estimator_modules(options))

    def _through_model(
        self,
        script: str,
        dataset: str,
        representation: str,
        settings: dict[str, Any],
        modules: tuple[str, ...] = (),
    ) -> Task:
        images, model = self.views[dataset].dataset, self.config.models[representation]
        assert isinstance(images, Images)
        record, files = self.path("read_images", dataset=dataset), self._model_files(representation)
        receipts = (
            []
            if files
            else [self.path("download_model", dataset=dataset, representation=representation, user=script)]
        )
        settings |= model.model_dump() | {
            "images": record,
            "shrink_to": (
                images.raw_size if images.model_input == "raw" and images.raw_size != "native" else None
            ),
            "receipt": receipts[0] if receipts else None,
            "content": files_hash(files),
        }
        place = f"datasets.{dataset} through models.{representation}"
        return self.make_task(script, place, settings, [record, *files], receipts, modules)

    def timescale(self, dataset: str, item: str) -> Task:
        view, points = self.views[dataset], self.path("preprocess", dataset=dataset, item=item)
        stride = getattr(view.dataset, "stride", None)
        settings = {
            "points": points,
            "auto": view.temporal == "auto",
            "stride": stride,
            "name": _file_name(view, item),
        }
        settings |= {"metric": view.dataset.metric, "series": True, "screen": view.dataset.screen}
        return self.make_task("timescale", _place(view, item), settings, [points])

    def plan(self, dataset: str) -> Task:
        view = self.views[dataset]
        settings = {
            "timescale": self.path("timescale", dataset=view.owner, item="{item}"),
            "subjects": {name: item.subject for name, item in view.items.items()},
            "auto": view.temporal == "auto",
            # The published protocol, when it stands beside the corrected one, is never thinned.
            "stride": getattr(view.dataset, "stride", None) if view.owner == dataset else None,
            "samples": None if isinstance(view.dataset, Audio) else view.dataset.samples,
        }
        inputs = [self.path("timescale", dataset=view.owner, item=item) for item in view.items]
        return self.make_task("plan", f"datasets.{dataset}", settings, inputs)

    def neighbors(self, dataset: str, representation: str, item: str) -> Task:
        """For a time series, call this only once its plan is up to date.

        The plan's values become settings and the plan is not an input, so a plan that is made again
        with the same values repeats no search.
        """
        view = self.views[dataset]
        rule = "preprocess" if representation == "raw" else "embed"
        points = self.path(rule, dataset=view.owner, representation=representation, item=item)
        settings: dict[str, Any] = {
            "points": points,
            "k_max": self.config.k_max,
            "metric": view.dataset.metric,
            "series": bool(view.temporal),
            "queries": view.dataset.queries,
            "seed": [self.config.seed, view.origin, item],
            "n": view.dataset.samples if view.dataset.kind == "matrix" else None,
            "stride": 1,
            "length": None,
            "theiler_window": 0,
            "columns": None,
            "screening": view.screening,
            # Where the bursts are listed, if they are left out.
            "timescale": None,
        }
        if view.temporal:
            path = self.path("plan", dataset=dataset)
            plan = self._read_plan(path, Path(path).stat().st_mtime_ns)
            settings |= {key: plan[key] for key in ("stride", "length", "n")} | plan["items"][item]
        if view.temporal == "auto" and view.dataset.screen:
            settings["timescale"] = self.path("timescale", dataset=view.owner, item=item)
        return self.make_task(
            "neighbors", _place(view, item), settings, [points, *filter(None, [settings["timescale"]])]
        )

    def index(self, dataset: str, representation: str) -> Task:
        """With this between them, n searches and m estimates make n + m links for Snakemake to follow, not n x m."""
        items = self.views[dataset].items
        neighbors = self.path("neighbors", dataset=dataset, representation=representation, item="{item}")
        labels = [
            {"item": name, "subject": item.subject, "session": item.session, "condition": item.condition}
            for name, item in items.items()
        ]
        inputs = [neighbors.format(item=item) for item in items]
        return self.make_task(
            "index", f"datasets.{dataset}", {"neighbors": neighbors, "items": labels}, inputs
        )

    def _plan_of(self, dataset: str) -> list[str]:
        """Named as an input, or a dataset that has just become a time series would keep its old searches."""
        return [self.path("plan", dataset=dataset)] if self.views[dataset].temporal else []

    def estimate(self, dataset: str, representation: str, estimator: str, k: str) -> Task:
        size = None if k == NO_K else int(k)
        if (size is None) != (ESTIMATORS[estimator].least_k is None):
            raise InputError(
                f"{estimator} has {'no k' if size else 'a k'}. Ask for k{NO_K if size else 20}.tsv."
            )
        if (size or 0) > self.config.k_max:
            raise InputError(
                f"k = {k} is above k_max = {self.config.k_max}. Raise k_max, or use a smaller k."
            )
        index = self.path("index", dataset=dataset, representation=representation)
        cell = {
            "dataset": dataset,
            "representation": representation,
            "estimator": checked_name(estimator, [size or 3]),
            "k": size,
        }
        module = ESTIMATORS[estimator].module
        settings = {
            "cell": cell,
            "index": index,
            "module": module,
            "with_points": module not in NEED_ONLY_DISTANCES,
            "queried": estimator not in ON_ALL_POINTS,
        }
        return self.make_task(
            "estimate",
            f"datasets.{dataset}",
            settings,
            [index, *self._plan_of(dataset)],
            modules=_estimator_modules(cell),
        )

    def analyze(self, analysis: str, dataset: str, representation: str) -> Task:
        view, function = self.views[dataset], ANALYSES[analysis].function
        options = analysis_options(self.config, view, analysis)
        index = self.path("index", dataset=dataset, representation=representation)
        settings = {
            "name": analysis,
            "function": function,
            "options": options,
            "index": index,
            "labels": {"dataset": dataset, "representation": representation},
            # What nobody asked for must not fail a study whose data is too small for it.
            "optional": analysis not in self.config.analyses | view.dataset.analyses,
        }
        modules = (f"dimflow.{function.partition(':')[0]}", *_estimator_modules(options))
        return self.make_task(
            "analyze",
            f"datasets.{dataset}: {analysis}",
            settings,
            [index, *self._plan_of(dataset)],
            modules=modules,
        )

    def experiment(self, experiment: str) -> Task:
        function = EXPERIMENTS[experiment].function
        options = (self.config.experiments.get(experiment) or {}) | {"seed": self.config.seed}
        used = {"estimators": list(ESTIMATORS)} | options if experiment == "accuracy" else {}
        modules = (f"dimflow.{function.partition(':')[0]}", *_estimator_modules(used))
        settings = {"name": experiment, "function": function, "options": options}
        return self.make_task("experiment", f"experiments.{experiment}", settings, modules=modules)


def _estimator_modules(options: dict[str, Any]) -> tuple[str, ...]:
    names = options.get("estimators") or filter(None, [options.get("estimator")])
    return tuple(f"dimflow.estimators.{ESTIMATORS[name].module}" for name in names)


def _file_name(view: View, item: str) -> str:
    return Path(view.items[item].files[0]).name if view.dataset.kind == "recordings" else item


def _place(view: View, item: str) -> str:
    whole = view.dataset.kind in ("images", "matrix", "population")
    return f"datasets.{view.name}" if whole else f"datasets.{view.name}: {_file_name(view, item)}"
