"""The keys of `kind: recordings`."""

from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from dimflow.core.errors import InputError, suggestion
from dimflow.core.fields import (
    AnyCase,
    Band,
    Count,
    Labels,
    Name,
    OneOrMore,
    Positive,
    Section,
    Text,
    UserPath,
)
from dimflow.io.formats import BRAIN_TYPES, ELECTRODES, MEG, RECORDINGS
from dimflow.kinds.settings import Delay, OrSwitch, Series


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


class Epochs(Section):
    events: Annotated[list[Text], OneOrMore, Field(min_length=1)]
    tmin: Annotated[float, Field(allow_inf_nan=False)] | None = None
    tmax: Annotated[float, Field(allow_inf_nan=False)] | None = None

    @model_validator(mode="after")
    def _is_a_span(self) -> Self:
        if self.tmin is not None and self.tmax is not None and self.tmin >= self.tmax:
            raise InputError("tmin must come before tmax. Both are seconds from the event.")
        if len({event.lower() for event in self.events}) < len(self.events):
            raise InputError("an event is listed twice. Remove one.")
        return self


class Stages(Section):
    names: Annotated[list[Text] | None, OneOrMore] = None
    hypnogram: UserPath | None = None
    seconds: Positive = 30.0


class Settings(Series):
    built_in, suffixes, follows_the_paper, values_per_byte = ("simulated_eeg",), RECORDINGS, True, 0.4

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
    rank: Count | Annotated[Literal["common"], AnyCase] | None = None
    noise_floor: Positive | None = None
    epochs: Epochs | None = None
    stages: Annotated[
        Stages | None,
        OrSwitch,
        BeforeValidator(lambda value: {"names": value} if isinstance(value, list) else value),
    ] = None
    delay: Annotated[Delay | None, OrSwitch] = None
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
        if not self.path and (self.stages or self.rank == "common"):
            raise InputError("'stages' and 'rank: common' need the files at hand. Give their 'path'.")
        return self

    @property
    def epoch_span(self) -> list[float | None] | None:
        return [self.epochs.tmin, self.epochs.tmax] if self.epochs else None

    @property
    def band_may_yield(self) -> bool:
        return bool(self.epochs) and "band" not in self.model_fields_set

    @property
    def stage_seconds(self) -> float:
        return (self.stages or Stages()).seconds

    @classmethod
    def recognises(cls, path: Path, given: dict[str, Any]) -> bool:
        return super().recognises(path, given) or (path.is_dir() and any(path.glob("sub-*/**/*eg/*")))

    @property
    def true_dimensions(self) -> dict[str, int]:
        return (self.simulation or Simulation()).dimensions if self.simulated else {}
