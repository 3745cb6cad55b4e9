"""A study's config, typed and checked. config/README.md documents every key."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import yaml
from pydantic import AfterValidator, BeforeValidator, Field, SerializeAsAny, model_validator

from dimflow.analyses.catalog import ANALYSES, Analyses, Experiments, switches_of
from dimflow.core.errors import InputError, located, refuse_options, suggestion
from dimflow.core.fields import AnyCase, Count, Name, OneOrMore, Positive, Section, Text, UserPath, validated
from dimflow.download.catalog import SOURCES
from dimflow.estimators.catalog import (
    DEFAULT_ESTIMATORS,
    DEFAULT_K,
    ESTIMATORS,
    checked_name,
    require_queried,
)
from dimflow.kinds.catalog import of_its_kind
from dimflow.kinds.settings import Dataset

USUAL_HEADLINE_K = 20
Partitions = Annotated[str, Field(pattern=r"^[\w.,-]+$")]


class Model(Section):
    source: UserPath
    revision: str | None = None
    image_size: Annotated[Count, Field(le=2048)] | None = None
    precision: Annotated[Literal["auto", "float32"], AnyCase] = "auto"
    pooling: Annotated[Literal["last", "mean", "cls", "tokens"] | None, AnyCase] = None
    max_tokens: Count | None = None
    weights: UserPath | None = None
    arguments: dict[str, Any] | None = None
    revisions: Annotated[list[Text], OneOrMore] = []
    checkpoints: Annotated[list[UserPath], OneOrMore] = []

    @property
    def is_own(self) -> bool:
        """Whether `source` is an import path."""
        return bool(re.fullmatch(r"(.+\.py|[\w.]+):[\w.]+", self.source))

    @model_validator(mode="before")
    @classmethod
    def _starts_at_a_checkpoint(cls, given: Any) -> Any:
        folders = isinstance(given, dict) and "source" not in given and given.get("checkpoints")
        return given | {"source": folders[0] if isinstance(folders, list) else folders} if folders else given

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if self.is_own and not (self.weights or self.checkpoints):
            raise InputError("a model of your own needs its 'weights', or 'checkpoints'.")
        if self.is_own:
            refuse_options("a model of your own", revision=self.revision, revisions=self.revisions)
        else:
            refuse_options("a model from the hub or a folder", weights=self.weights, arguments=self.arguments)
        if self.revisions:
            refuse_options("a series of 'revisions'", revision=self.revision, checkpoints=self.checkpoints)
        if self.checkpoints:
            other = None if self.is_own or self.source in self.checkpoints else self.source
            refuse_options("a series of 'checkpoints'", weights=self.weights, source=other)
        return self

    def steps(self) -> dict[str, "Model"]:
        """The models of a series, each under the part of its name that differs."""
        key = "revision" if self.revisions else "weights" if self.is_own else "source"
        values = self.revisions or self.checkpoints
        names = [Path(one).stem if key == "weights" else Path(one).name for one in values]
        names = names if len(set(names)) == len(names) else [str(at) for at in range(1, len(names) + 1)]
        return {
            re.sub(r"[^\w.-]+", "_", name): self.model_copy(
                update={key: one, "revisions": [], "checkpoints": []}
            )
            for name, one in zip(names, values, strict=True)
        }


class SourceOverride(Section):
    mirrors: Annotated[list[str] | None, OneOrMore] = None
    manifest: UserPath | None = None


class Statistics(Section):
    alpha: Annotated[Positive, Field(lt=0.5)] = 0.05
    equivalence_margin: Annotated[Positive, Field(lt=1)] = 0.05


class Cluster(Section):
    account: Name | None = None
    partition: Partitions | None = None
    gpu_partition: Partitions | None = None


def _colour(name: str) -> str:
    from matplotlib.colors import is_color_like

    if not is_color_like(name):
        raise InputError(
            f"'{name}' is no colour. Give a name such as teal, or a code in quotes such as '#0173b2'."
        )
    return name


class Figures(Section):
    """For conditions, and for the levels of factors."""

    labels: dict[Text, Text] = {}
    order: Annotated[list[Text], OneOrMore] = []
    colors: dict[Text, Annotated[Text, AfterValidator(_colour)]] = {}


class PaperRoles(Section):
    """Which datasets play the part of each of the paper's experiments."""

    model: Name | None = None
    simple_images: Annotated[list[Name], OneOrMore] = []
    complex_images: Annotated[list[Name], OneOrMore] = []
    ieeg: Annotated[list[Name], OneOrMore] = []
    eeg: Annotated[list[Name], OneOrMore] = []
    sounds: Annotated[list[Name], OneOrMore] = []
    synthetic: Annotated[list[Name], OneOrMore] = []
    cohorts: Annotated[list[Name], OneOrMore] = []
    eyes_open_rest: Annotated[list[str], OneOrMore] = ["eyesopen", "eyes_open"]
    eyes_closed_rest: Annotated[list[str], OneOrMore] = ["eyesclosed", "eyes_closed"]
    eyes_closed_tasks: Annotated[list[str], OneOrMore] = ["mathematic", "memory", "music"]
    eyes_open_tasks: Annotated[list[str], OneOrMore] = ["fist_movement", "imagined_movement"]

    @property
    def table1(self) -> list[str]:
        return [*self.ieeg, *self.eeg, *self.sounds, *self.synthetic]


def _dataset(given: Any) -> Dataset:
    dataset = of_its_kind(given)
    with located("analyses"):
        dataset.analyses = switches_of(dataset.analyses)
    for name, options in dataset.analyses.items():
        if options is not False and dataset.kind not in (kinds := ANALYSES[name].kinds or [dataset.kind]):
            raise InputError(f"'{name}' applies to {', '.join(kinds)}, not to {dataset.kind}. Remove it.")
    if isinstance(dataset.analyses.get("layers"), dict) and not dataset.models:
        raise InputError("'layers' needs a model. Add one to 'models'.")
    return dataset


class Config(Section):
    study: Name
    estimators: Annotated[list[str], OneOrMore, Field(min_length=1)] = list(DEFAULT_ESTIMATORS)
    k_values: Annotated[list[Count], OneOrMore, Field(min_length=1)] = list(DEFAULT_K)
    k_max: Annotated[Count, Field(le=5000)] = 100
    headline_k: Count | None = None
    seed: Annotated[int, Field(ge=0)] = 0
    device: Annotated[Literal["auto", "cpu", "cuda", "mps"], AnyCase] = "auto"
    warm_start: bool = True
    data_dir: UserPath = "data"
    cluster: Cluster = Cluster()
    sources: dict[str, SourceOverride] = {}
    models: dict[Name, Model] = {}
    datasets: Annotated[
        dict[Name, Annotated[SerializeAsAny[Dataset], BeforeValidator(_dataset)]], Field(min_length=1)
    ]
    analyses: Analyses = {}
    experiments: Experiments = {}
    statistics: Statistics = Statistics()
    figures: Figures = Figures()
    paper: PaperRoles | None = None
    # For each series of checkpoints: the name of each step's model.
    _series: dict[str, dict[str, str]] = {}

    @model_validator(mode="after")
    def _grid_is_computable(self) -> Self:
        self.k_values = sorted(set(self.k_values))
        with located("estimators"):
            self.estimators = list(
                dict.fromkeys(checked_name(name, self.k_values) for name in self.estimators)
            )
        if (k := self.k_values[-1]) > self.k_max:
            raise InputError(
                f"k_values: k = {k} is above k_max = {self.k_max}. Raise k_max, or use a smaller k."
            )
        if self.headline_k not in (None, *self.k_values):
            raise InputError(
                f"headline_k: {self.headline_k} is not in k_values. Add it there, or choose one of them."
            )
        self.headline_k = self.headline_k or min(self.k_values, key=lambda k: abs(k - USUAL_HEADLINE_K))
        for name, dataset in self.datasets.items():
            with located(f"datasets.{name}"):
                require_queried(self.estimators, dataset.queries)
            # 'samples' counts texts or clips, and each may give many tokens.
            by_token = [
                model in self.models and self.models[model].pooling == "tokens" for model in dataset.models
            ]
            if (
                dataset.samples is not None
                and dataset.samples <= k
                and (dataset.has_raw or not all(by_token))
                and any(ESTIMATORS[name].least_k for name in self.estimators)
            ):
                raise InputError(
                    f"datasets.{name}: {dataset.samples} samples are too few for k = {k}. "
                    f"Raise 'samples', or use k below {dataset.samples}."
                )
        return self

    @model_validator(mode="after")
    def _names_exist(self) -> Self:
        if "raw" in self.models:
            raise InputError("models.raw: 'raw' names the data before embedding. Rename the model.")
        for name in self.sources.keys() - SOURCES.keys():
            raise InputError(f"sources: unknown source '{name}'. {suggestion(name, SOURCES)}")
        for name, dataset in self.datasets.items():
            for model in dataset.models:
                if model not in self.models:
                    hint = f" {suggestion(model, self.models)}" if self.models else ""
                    raise InputError(
                        f"datasets.{name}: unknown model '{model}'. Define it under 'models'.{hint}"
                    )
        self._expand_series()
        if roles := self.paper:
            if "mle" not in self.estimators:
                raise InputError("paper: the paper's claims are about the MLE. Add mle to 'estimators'.")
            for name in {
                *roles.simple_images,
                *roles.complex_images,
                *roles.cohorts,
                *roles.table1,
            } - self.datasets.keys():
                raise InputError(f"paper: unknown dataset '{name}'. {suggestion(name, self.datasets)}")
            for name in {*roles.simple_images, *roles.complex_images}:
                if roles.model not in self.datasets[name].models:
                    raise InputError(
                        f"paper: datasets.{name} is not embedded with paper.model. Add it to its 'models'."
                    )
        return self

    @property
    def series(self) -> dict[str, dict[str, str]]:
        return self._series

    def _expand_series(self) -> None:
        for name, steps in [(name, steps) for name, model in self.models.items() if (steps := model.steps())]:
            self._series[name] = {step: f"{name}_{step}" for step in steps}
            for taken in self.models.keys() & self._series[name].values():
                raise InputError(f"models.{taken} has the name of a step of models.{name}. Rename one.")
            del self.models[name]
            self.models |= {f"{name}_{step}": model for step, model in steps.items()}
        for dataset in self.datasets.values():
            dataset.models = [
                one for name in dataset.models for one in self._series.get(name, {name: name}).values()
            ]


def parse_config(given: Mapping[str, Any]) -> Config:
    return validated(Config, dict(given))


def _require_as_typed(path: str | Path, node: yaml.Node) -> None:
    if isinstance(node, yaml.ScalarNode) and not node.tag.endswith((":str", ":merge", ":value")):
        read = yaml.SafeLoader("").construct_object(node)
        if str(read) != node.value:
            raise InputError(
                f"{path}, line {node.start_mark.line + 1}: YAML reads the name {node.value} as {read}. Put it"
                " in quotes."
            )


def refuse_misread_keys(path: str | Path) -> None:
    """Snakemake's loader keeps only the last of two keys, and reads 010 as 8 and 1.10 as 1.1."""
    try:
        pending = [yaml.compose(Path(path).read_bytes(), yaml.SafeLoader)]
    except yaml.YAMLError:
        # Snakemake has read it, so it is JSON that is not also YAML.
        return
    seen = set()
    while pending:
        # An alias is the very node that it names.
        if (node := pending.pop()) in seen:
            continue
        seen.add(node)
        lines: dict[str, int] = {}
        if isinstance(node, yaml.SequenceNode):
            pending += node.value
        for key, value in node.value if isinstance(node, yaml.MappingNode) else ():
            name, line = str(key.value), key.start_mark.line + 1
            # Merges and template conditions may repeat.
            if name in lines and not name.startswith(("<<", "?")):
                raise InputError(
                    f"{path} has '{name}' on lines {lines[name]} and {line}. Remove or rename one."
                )
            lines[name] = line
            _require_as_typed(path, key)
            if name == "study":
                _require_as_typed(path, value)
            pending.append(value)
