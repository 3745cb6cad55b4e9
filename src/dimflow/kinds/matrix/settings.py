"""The keys of `kind: matrix`."""

from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import model_validator

from dimflow.core.errors import InputError
from dimflow.core.fields import AnyCase, Labels, Positive, UserPath
from dimflow.io.formats import ARRAY_FILES, TABLES
from dimflow.kinds.settings import Delay, OrSwitch, Series, Temporal


class Settings(Series):
    suffixes, turn, has_images, stimuli = (*ARRAY_FILES, *TABLES), 2, True, "rows"

    temporal: Temporal = "none"
    metric: Annotated[Literal["euclidean", "cosine", "precomputed"], AnyCase] = "euclidean"  # type: ignore[assignment]
    samples_axis: Annotated[Literal["rows", "columns"], AnyCase] = "rows"
    key: Labels = []
    labels: Labels = []
    features: Labels = []
    decimal: Literal[".", ","] | None = None
    covariates: UserPath | None = None
    delay: Annotated[Delay | None, OrSwitch] = None
    rate: Positive | None = None
    pooling: Annotated[Literal["mean", "cls", "last", "flatten", "tokens"] | None, AnyCase] = None
    mask: str | None = None
    apart: bool = False

    @model_validator(mode="after")
    def _has_coordinates_if_needed(self) -> Self:
        if (self.mask and not self.pooling) or (self.apart and self.pooling != "tokens"):
            raise InputError("'mask' needs a 'pooling', and 'apart' needs that to be tokens. Add it.")
        if self.delay and "temporal" not in self.model_fields_set:
            self.temporal = "auto"
        if self.metric == "precomputed" and self.temporal != "none":
            raise InputError(
                "the correction for time needs coordinates, not distances. Set temporal to none."
            )
        return self

    @classmethod
    def recognises(cls, path: Path, given: dict[str, Any]) -> bool:
        return "pooling" in given or super().recognises(path, given)

    @property
    def protocols(self) -> list[str]:
        return [] if (self.temporal, self.stride) == ("none", None) else super().protocols
