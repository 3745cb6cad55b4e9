"""Expand the config's datasets into those that appear in the results.

`temporal: both` adds NAME_as_published, and `bands` adds NAME_BAND for each band.
"""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from dimflow.download.catalog import SOURCES, RemoteFile, published_files
from dimflow.errors import InputError, located
from dimflow.estimators.catalog import ESTIMATORS
from dimflow.formats import SUITE2P
from dimflow.study.analyses import ANALYSES
from dimflow.study.config import Config
from dimflow.study.datasets import Audio, Dataset, Images, Recordings, Series, Synthetic
from dimflow.study.find_audio import find_audio
from dimflow.study.find_images import find_images
from dimflow.study.find_recordings import find_recordings
from dimflow.study.items import Item, Remarks, require_file

AS_PUBLISHED = "_as_published"


@dataclass(frozen=True)
class View:
    name: str
    # The config's name for it, and the view whose points it reads: both protocols share one preprocessing.
    origin: str
    owner: str
    dataset: Dataset
    items: dict[str, Item]
    # "auto" or "none" for a time series, else "".
    temporal: str = ""
    band: str = ""
    remarks: Remarks = field(default_factory=Remarks)

    @property
    def representations(self) -> list[str]:
        return ["raw", *dict.fromkeys(getattr(self.dataset, "models", []))]

    @property
    def screening(self) -> str:
        """What becomes of the few points that would decide an estimate. The paper's protocol keeps them."""
        if not self.dataset.screen:
            return "none"
        return "warn" if (self.dataset.kind, self.temporal) == ("recordings", "none") else "drop"

    @property
    def downloaded(self) -> bool:
        return self.dataset.source in SOURCES

    @property
    def conditions(self) -> list[str]:
        return list(dict.fromkeys(item.condition for item in self.items.values()))

    @property
    def compares_conditions(self) -> bool:
        return self.dataset.kind == "recordings" and len(self.conditions) > 1


def files_of_source(config: Config, source: str | None) -> dict[str, RemoteFile]:
    if source not in SOURCES:
        return {}
    manifest = config.sources[source].manifest if source in config.sources else None
    return published_files(source, manifest and require_file(manifest))


def expand(config: Config, results: Path) -> dict[str, View]:
    views: dict[str, View] = {}
    for name, dataset in config.datasets.items():
        with located(f"datasets.{name}"):
            remarks, published = Remarks(), files_of_source(config, dataset.source)
            items = {
                item.name: item
                for item in find_items(dataset, published, results / "simulated" / name, remarks)
            }
            for view in _variants(View(name, name, name, dataset, items, remarks=remarks)):
                if view.name.lower() in map(str.lower, views):
                    raise InputError(
                        f"two datasets would both be named {view.name} in the results. Rename one."
                    )
                views[view.name] = view
    return views


def find_items(
    dataset: Dataset, published: dict[str, RemoteFile], simulated: Path, remarks: Remarks
) -> list[Item]:
    if isinstance(dataset, Images):
        return find_images(dataset, published)
    if isinstance(dataset, Recordings):
        return find_recordings(dataset, published, simulated, remarks)
    if isinstance(dataset, Audio):
        return find_audio(dataset, published, remarks)
    if isinstance(dataset, Synthetic):
        return [Item(f"draw{draw}") for draw in range(1, dataset.draws + 1)]
    files = [dataset.path, getattr(dataset, "covariates", None)]
    if dataset.path and (folder := Path(dataset.path)).is_dir() and dataset.kind == "population":
        files[0] = str(folder / "F.npy")
    if (main := Path(files[0] or "")).name in SUITE2P and dataset.kind == "population":
        beside = (main.parent / name for name in (SUITE2P[main.name], "iscell.npy"))
        files += [str(file) for file in beside if file.is_file()]
    return [Item(files=tuple(map(require_file, filter(None, files))))]


def _variants(view: View) -> list[View]:
    dataset = view.dataset
    if not isinstance(dataset, Series) or (dataset.kind, dataset.temporal, dataset.stride) == (
        "matrix",
        "none",
        None,
    ):
        return [view]
    variants = []
    for band in ["", *getattr(dataset, "bands", {})]:
        name = f"{view.name}_{band}" if band else view.name
        variants.append(
            replace(view, name=name, owner=name, band=band, temporal=dataset.temporal.replace("both", "auto"))
        )
        if dataset.temporal == "both":
            variants.append(replace(variants[-1], name=name + AS_PUBLISHED, temporal="none"))
    return variants


def _quick_estimators(config: Config) -> list[str]:
    return [name for name in config.estimators if ESTIMATORS[name].resampled]


def analyses_of(config: Config, view: View) -> list[str]:
    """A dataset's own switches overrule the study's. Intervals are on unless they are switched off."""
    switches: dict[str, Any] = (
        {"intervals": {} if _quick_estimators(config) else False} | config.analyses | view.dataset.analyses
    )
    return [
        name
        for name, about in ANALYSES.items()
        if switches.get(name, False) is not False and view.dataset.kind in about.kinds
    ]


def analysis_options(config: Config, view: View, name: str) -> dict[str, Any]:
    quick = _quick_estimators(config) or ["mle"]
    defaults = {"estimators": quick, "estimator": quick[0], "k": config.headline_k}
    given = (config.analyses | view.dataset.analyses).get(name) or {}
    return {key: value for key, value in defaults.items() if key in ANALYSES[name].model_fields} | given
