"""Expand the config's datasets into those that appear in the results.

`temporal: both` adds NAME_as_published, and `bands` adds NAME_BAND for each band.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from dimflow.analyses.catalog import ANALYSES
from dimflow.core.errors import InputError, located, suggestion
from dimflow.download.catalog import SOURCES, RemoteFile, published_files
from dimflow.estimators.catalog import ESTIMATORS
from dimflow.kinds.catalog import find_items
from dimflow.kinds.items import Item, Remarks, require_file
from dimflow.kinds.settings import Dataset
from dimflow.study.config import Config
from dimflow.study.design import Plan, design_of


@dataclass(frozen=True)
class View:
    name: str
    # The config's name for it, and the view whose points it reads: both protocols share one preprocessing.
    origin: str
    owner: str
    dataset: Dataset
    items: dict[str, Item]
    # The published files of its source, if it is downloaded.
    published: dict[str, RemoteFile]
    remarks: Remarks
    # The settings of each analysis that it gets.
    analyses: dict[str, dict[str, Any]]
    design: Plan
    # "auto" or "none" for a time series, else "".
    temporal: str = ""
    band: str = ""

    @property
    def representations(self) -> list[str]:
        return ["raw"] * self.dataset.has_raw + list(dict.fromkeys(self.dataset.models))

    @cached_property
    def is_cohort(self) -> bool:
        return any(item.subject for item in self.items.values())

    @property
    def planned(self) -> bool:
        """Whether its items must settle on a stride, an n and their channels before they are searched."""
        return self.dataset.has_raw and (bool(self.temporal) or self.is_cohort)

    @property
    def conditions(self) -> list[str]:
        return list(dict.fromkeys(item.condition for item in self.items.values()))

    @property
    def levels(self) -> list[str]:
        """Its conditions, and the levels of its factors."""
        values = (value for own in self.design.values.values() for value in own.values())
        return [*self.conditions, *(value for value in values if isinstance(value, str))]

    @property
    def is_compared(self) -> bool:
        return self.compares_conditions or bool(self.design.values)

    @property
    def compares_conditions(self) -> bool:
        """By paired tests. Conditions that are groups of subjects are left to the design."""
        return self.is_cohort and len(self.conditions) > 1 and "condition" not in self.design.between

    def name_of(self, item: str) -> str:
        """As the user knows it: by its file where it has one of its own."""
        own = self.items[item]
        if not own.subject or self.dataset.draws_its_samples:
            return item
        return own.files[0].rpartition("/")[2] + f" ({own.event or own.annotation})" * bool(
            own.event or own.annotation
        )

    def place(self, item: str) -> str:
        return f"datasets.{self.name}" + f": {self.name_of(item)}" * (item != "all")


def expand(config: Config) -> dict[str, View]:
    views: dict[str, View] = {}
    for name, dataset in config.datasets.items():
        with located(f"datasets.{name}"):
            remarks, published = Remarks(), _files_of_source(config, dataset.source)
            items = {item.name: item for item in find_items(dataset, published, remarks)}
            _require_comparable(config, dataset, list(items.values()))
            design = design_of(dataset.design, list(items.values()), remarks)
            for view in _variants(
                View(name, name, name, dataset, items, published, remarks, _analyses(config, dataset), design)
            ):
                if view.name.lower() in map(str.lower, views):
                    raise InputError(
                        f"two datasets would both be named {view.name} in the results. Rename one."
                    )
                views[view.name] = view
    levels = {level for view in views.values() for level in view.levels}
    for level in {*config.figures.labels, *config.figures.order, *config.figures.colors} - levels:
        raise InputError(
            f"figures: there is no condition or group '{level}'. {suggestion(level, sorted(levels))}"
        )
    if len({config.figures.labels.get(level, level) for level in levels}) < len(levels):
        raise InputError("figures: two conditions or groups would have the same label. Change one.")
    return views


def _require_comparable(config: Config, dataset: Dataset, items: list[Item]) -> None:
    """No plan evens out what a model makes of texts and clips."""
    poolings = {config.models[name].pooling for name in dataset.models}
    if (
        dataset.stimuli in ("texts", "clips")
        and getattr(dataset, "apart", False)
        and "tokens" not in poolings
    ):
        raise InputError("'apart' needs a model whose 'pooling' is tokens. Set that, or remove it.")
    if not dataset.models or dataset.embeds_its_rows or not any(item.subject for item in items):
        return
    fewest = min(len(item.files) for item in items) if dataset.stimuli == "clips" else dataset.samples
    if "tokens" in poolings or not dataset.samples or dataset.samples > (fewest or 0):
        raise InputError(
            "a cohort's embeddings need equal n. Set 'samples' to what every subject has, and pool the tokens."
        )


def _files_of_source(config: Config, source: str | None) -> dict[str, RemoteFile]:
    if source not in SOURCES:
        return {}
    manifest = config.sources[source].manifest if source in config.sources else None
    return published_files(source, manifest and require_file(manifest))


def _variants(view: View) -> list[View]:
    variants = []
    for band in ["", *getattr(view.dataset, "bands", {})]:
        owner = f"{view.name}_{band}" if band else view.name
        for ending, temporal in zip(["", "_as_published"], view.dataset.protocols or [""], strict=False):
            variants.append(replace(view, name=owner + ending, owner=owner, band=band, temporal=temporal))
    return variants


def _analyses(config: Config, dataset: Dataset) -> dict[str, dict[str, Any]]:
    """A dataset's own switches overrule the study's. The dimension and intervals are on by default."""
    quick = [name for name in config.estimators if ESTIMATORS[name].resampled]
    switches: dict[str, Any] = (
        {"dimension": {}, "intervals": {} if quick else False} | config.analyses | dataset.analyses
    )
    defaults = {"estimators": quick or ["mle"], "estimator": [*quick, "mle"][0], "k": config.headline_k}
    return {
        name: {key: value for key, value in defaults.items() if key in about.model_fields} | switches[name]
        for name, about in ANALYSES.items()
        if switches.get(name, False) is not False and dataset.kind in (about.kinds or [dataset.kind])
        if name != "layers" or dataset.models
    }
