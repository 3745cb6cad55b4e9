"""The settings that every kind of dataset has, and what the workflow asks of a kind."""

from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import BeforeValidator, Field, StrictBool, model_validator

from dimflow.core.errors import InputError, suggestion
from dimflow.core.fields import AnyCase, Count, Name, OneOrMore, Section, Separator, UserPath
from dimflow.download.catalog import SOURCES

# YAML's `null`, `off` and `no` are what people type for `none`.
Temporal = Annotated[
    Literal["auto", "none", "both"],
    AnyCase,
    BeforeValidator(lambda value: "none" if value in (None, False) else value),
]


Columns = Annotated[list[Annotated[str, AnyCase]], OneOrMore]


class Design(Section):
    between: Columns = []
    within: Columns = []
    covariates: Columns = []


class Delay(Section):
    dimensions: Annotated[Count, Field(ge=2, le=100)] = 5
    lag: Count | None = None


# For a section whose keys all have defaults.
OrSwitch = BeforeValidator(lambda value: {} if value is True else None if value is False else value)


class Dataset(Section):
    # Sources that need no download.
    built_in: ClassVar[tuple[str, ...]] = ()
    # The files that are of this kind. Where two kinds could read one, the command takes that of the lower turn.
    suffixes: ClassVar[tuple[str, ...]] = ()
    turn: ClassVar[int] = 0
    # Whether its reader draws the `samples`, and whether its `read.py` has `images` for a model.
    # `stimuli` says what those are, if they are not pictures; and `has_raw` whether it has points without a model.
    stimuli: ClassVar[str] = "images"
    has_raw: ClassVar[bool] = True
    draws_its_samples: ClassVar[bool] = False
    has_images: ClassVar[bool] = False
    # Whether, without the correction for time, it follows the paper's protocol and keeps every point.
    follows_the_paper: ClassVar[bool] = False
    # About how many values one byte of its files comes to.
    values_per_byte: ClassVar[float] = 0.25

    kind: Annotated[str, AnyCase]
    path: UserPath | None = None
    source: Annotated[str | None, AnyCase] = None
    samples: Count | None = None
    queries: Count | None = None
    metric: Annotated[Literal["euclidean", "cosine"], AnyCase] = "euclidean"
    screen: bool = True
    models: Annotated[list[Name], OneOrMore] = []
    design: Design | None = None
    # The study checks these, since it knows the analyses.
    analyses: Any = {}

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
        if self.models and not self.has_images:
            raise InputError(
                f"'models' take images, text, sound or a matrix, and not {self.kind}. Remove it."
            )
        return self

    @classmethod
    def recognises(cls, path: Path, given: dict[str, Any]) -> bool:
        """Whether `dimflow estimate`, with the given keys, should take a file for this kind."""
        return path.name.lower().endswith(cls.suffixes)

    @property
    def embeds_its_rows(self) -> bool:
        """Whether a model gives one point for each raw point."""
        return self.stimuli in ("images", "rows")

    @property
    def simulated(self) -> bool:
        return self.source in self.built_in

    @property
    def true_dimensions(self) -> dict[str, int]:
        """By condition, for simulated data."""
        return {}

    @property
    def protocols(self) -> list[str]:
        """For a time series: 'auto', 'none' or both."""
        return []


class Series(Dataset):
    """Anything whose rows may follow one another in time. Each such kind may also be given as a table."""

    separator: Separator | None = None
    header: StrictBool | Count | None = None
    temporal: Temporal = "auto"
    stride: Annotated[Count, Field(le=1000)] | None = None

    @property
    def protocols(self) -> list[str]:
        return ["auto", "none"] if self.temporal == "both" else [self.temporal]
