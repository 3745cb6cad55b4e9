"""The settings of each kind of dataset. config/README.md documents every key."""

from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import BeforeValidator, Field, StrictBool, model_validator

from dimflow.download.catalog import SOURCES
from dimflow.errors import InputError, suggestion
from dimflow.formats import BRAIN_TYPES, ELECTRODES, MEG
from dimflow.study.analyses import ANALYSES, Analyses
from dimflow.study.fields import (
    AnyCase,
    Band,
    Count,
    Labels,
    Name,
    OneOrMore,
    Positive,
    Section,
    Separator,
    UserPath,
)

# YAML's `null`, `off` and `no` are what people type for `none`.
Temporal = Annotated[
    Literal["auto", "none", "both"],
    AnyCase,
    BeforeValidator(lambda value: "none" if value in (None, False) else value),
]
MANIFOLDS = ("gaussian", "cube", "ball", "sphere", "torus", "swiss_roll")
SIGNALS = ("gaussian_noise", "uniform_noise", "sine_waves")
MOST_SYNTHETIC_VALUES = 10**9
TABLE_KEYS = ("separator", "header", "decimal")


class Dataset(Section):
    built_in: ClassVar[tuple[str, ...]] = ()

    kind: Annotated[str, AnyCase]
    path: UserPath | None = None
    source: Annotated[str | None, AnyCase] = None
    samples: Count | None = None
    queries: Count | None = None
    metric: Annotated[Literal["euclidean", "cosine"], AnyCase] = "euclidean"
    screen: bool = True
    analyses: Analyses = {}

    @model_validator(mode="after")
    def _has_one_origin(self) -> Self:
        sources = [*self.built_in, *(name for name, source in SOURCES.items() if source.kind == self.kind)]
        if (self.path is None) == (self.source is None):
            raise InputError(
                f"give one of 'path' and 'source' ({', '.join(sources)})." if sources else "give a 'path'."
            )
        if self.source is not None and self.source not in sources:
            remedy = suggestion(self.source, sources) if sources else "Give a 'path' instead."
            raise InputError(f"unknown source '{self.source}' for kind {self.kind}. {remedy}")
        for name, options in self.analyses.items():
            if options is not False and self.kind not in ANALYSES[name].kinds:
                raise InputError(
                    f"'{name}' applies to {', '.join(ANALYSES[name].kinds)}, not to {self.kind}. Remove it."
                )
        if isinstance(self.analyses.get("layers"), dict) and not getattr(self, "models", []):
            raise InputError("'layers' needs a model. Add one to 'models'.")
        return self

    @property
    def simulated(self) -> bool:
        return self.kind != "images" and self.source in self.built_in


class Images(Dataset):
    built_in = ("sklearn_digits", "sklearn_patches")

    split: Annotated[Literal["train", "test", "unlabeled"] | None, AnyCase] = None
    skip: Annotated[int, Field(ge=0)] | None = None
    key: str | None = None
    labels: str | None = None
    exclude: Labels = []
    models: Annotated[list[Name], OneOrMore] = []
    raw_size: Annotated[tuple[Count, Count] | Literal["native"], AnyCase] = (16, 32)
    model_input: Annotated[Literal["original", "raw"], AnyCase] = "original"

    @model_validator(mode="after")
    def _has_a_model_to_give_to(self) -> Self:
        if self.model_input == "raw" and (not self.models or self.raw_size == "native"):
            raise InputError("'model_input' does not apply without 'models' and a 'raw_size'. Remove it.")
        return self


class Series(Dataset):
    """Anything whose rows may follow one another in time. Each such kind may also be given as a table."""

    separator: Separator | None = None
    header: StrictBool | Count | None = None
    temporal: Temporal = "auto"
    stride: Annotated[Count, Field(le=1000)] | None = None


class Simulation(Section):
    subjects: Annotated[Count, Field(le=1000)] = 8
    channels: Annotated[Count, Field(le=512)] = 32
    seconds: Annotated[Count, Field(le=3600)] = 30
    dimensions: dict[Name, Count] = {"4_sources": 4, "7_sources": 7}

    @model_validator(mode="after")
    def _sources_fit(self) -> Self:
        if not self.dimensions or max(self.dimensions.values()) > self.channels:
            raise InputError("give each condition a dimension, of at most the number of channels.")
        return self


class Channels(Section):
    types: Annotated[list[Annotated[str, AnyCase]] | None, OneOrMore] = None
    include: Labels = []
    exclude: Labels = []

    @model_validator(mode="after")
    def _types_are_of_the_brain(self) -> Self:
        for kind in set(self.types or ()) - set(BRAIN_TYPES):
            raise InputError(f"'{kind}' is no type of brain channel. {suggestion(kind, BRAIN_TYPES)}")
        return self


class Recordings(Series):
    built_in = ("simulated_eeg",)

    channels: Channels | None = None
    subjects: Labels | None = None
    sessions: Labels | None = None
    tasks: Labels | None = None
    exclude: Labels = []
    duration: Positive | None = None
    resample: Positive | None = 250.0
    band: Band | None = (1.0, 80.0)
    notch: Positive | None = None
    reference: Annotated[Literal["average"] | None, AnyCase] = None
    zscore: bool = True
    reject: Positive | dict[str, Positive] | None = None
    bands: dict[Name, Band] = {}
    simulation: Simulation | None = None

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        for low, high in filter(None, [self.band, *self.bands.values()]):
            if self.resample and high >= self.resample / 2:
                raise InputError(
                    f"a band up to {high:g} Hz needs 'resample' above {2 * high:g}. Change one of them."
                )
            if self.band and (low < self.band[0] or high > self.band[1]):
                raise InputError(f"{low:g}-{high:g} Hz in 'bands' lies outside 'band'. Widen 'band'.")
        for kind in self.reject.keys() - {*ELECTRODES, *MEG} if isinstance(self.reject, dict) else ():
            raise InputError(f"'reject' takes no limit for '{kind}'. {suggestion(kind, [*ELECTRODES, *MEG])}")
        if self.simulation and self.source != "simulated_eeg":
            raise InputError("'simulation' applies only to source: simulated_eeg. Remove it.")
        return self


class Audio(Series):
    classes: Labels | None = None
    exclude: Labels = []
    rate: Count = 44100
    window: Annotated[Count, Field(ge=3)] = 200
    step: Count = 1

    @model_validator(mode="after")
    def _has_no_stride(self) -> Self:
        if self.stride is not None:
            raise InputError(
                "windows of sound are not thinned. Remove 'stride', and use 'samples' for fewer."
            )
        return self


class Matrix(Series):
    temporal: Temporal = "none"
    metric: Annotated[Literal["euclidean", "cosine", "precomputed"], AnyCase] = "euclidean"  # type: ignore[assignment]
    samples_axis: Annotated[Literal["rows", "columns"], AnyCase] = "rows"
    key: Labels = []
    labels: Labels = []
    features: Labels = []
    decimal: Literal[".", ","] | None = None
    covariates: UserPath | None = None
    rate: Positive | None = None

    @model_validator(mode="after")
    def _has_coordinates_if_needed(self) -> Self:
        if self.metric == "precomputed" and self.temporal != "none":
            raise InputError(
                "the correction for time needs coordinates, not distances. Set temporal to none."
            )
        return self


class Population(Series):
    built_in = (
        *("perceptual_network", "context_network", "linear_selectivity", "mixed_selectivity"),
        *("poisson_latents", "switching_latents"),
    )

    key: Labels = []
    bin: Positive | None = None
    smooth: Positive | None = None
    rate: Positive | None = None
    trial_length: Count | None = None
    trials: str | None = None
    samples_axis: Annotated[Literal["rows", "columns"] | None, AnyCase] = None
    decimal: Literal[".", ","] | None = None
    zscore: bool = False
    covariates: UserPath | None = None
    units: Annotated[Count, Field(ge=4, le=4096)] = 128
    rank: Annotated[Count, Field(le=32)] | None = None

    @model_validator(mode="after")
    def _every_setting_applies(self) -> Self:
        idle = (
            ["units", "rank"]
            if self.path
            else ["key", "bin", "rate", "trial_length", "trials", "samples_axis", *TABLE_KEYS]
        )
        for key in idle + ["rank"] * (not str(self.source).endswith("_network")):
            if getattr(self, key) != type(self).model_fields[key].default:
                raise InputError(f"'{key}' does not apply to {self.path or self.source}. Remove it.")
        return self


class Synthetic(Dataset):
    built_in = (*MANIFOLDS, *SIGNALS, "five_manifolds")

    samples: Count = 1000
    dimension: Count | None = None
    ambient_dim: Count | None = None
    noise: Annotated[float, Field(ge=0, allow_inf_nan=False)] = 0.0
    draws: Annotated[Count, Field(le=1000)] = 1

    @model_validator(mode="after")
    def _is_drawable(self) -> Self:
        if self.source is None:
            raise InputError(f"a synthetic set has no 'path'. Give a 'source': {', '.join(self.built_in)}.")
        if self.source == "five_manifolds" and (self.dimension or self.ambient_dim or self.noise):
            raise InputError("five_manifolds has its own dimensions, and no noise. Set only 'samples'.")
        if self.source in SIGNALS and self.dimension is not None:
            raise InputError(f"{self.source} has no 'dimension'. Set the window's length with 'ambient_dim'.")
        if self.source in MANIFOLDS and self.dimension is None:
            raise InputError(f"give the 'dimension' of the {self.source}.")
        if self.samples * (self.ambient_dim or self.dimension or 200) > MOST_SYNTHETIC_VALUES:
            raise InputError(
                f"it would hold over {MOST_SYNTHETIC_VALUES:,} values, the limit. Lower 'samples'."
            )
        return self


KINDS: dict[str, type[Dataset]] = {
    "images": Images,
    "recordings": Recordings,
    "audio": Audio,
    "matrix": Matrix,
    "population": Population,
    "synthetic": Synthetic,
}


def of_its_kind(given: Any) -> Dataset:
    if not isinstance(given, dict) or "kind" not in given:
        raise InputError(f"it needs a 'kind': {', '.join(KINDS)}.")
    if (kind := str(given["kind"]).strip().lower()) not in KINDS:
        raise InputError(f"unknown kind '{given['kind']}'. {suggestion(kind, KINDS)}")
    return KINDS[kind].model_validate(given)
