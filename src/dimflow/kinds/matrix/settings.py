"""The keys of `kind: matrix`."""

from typing import Annotated, Literal, Self

from pydantic import model_validator

from dimflow.core.errors import InputError
from dimflow.core.fields import AnyCase, Labels, Positive, UserPath
from dimflow.io.formats import ARRAY_FILES, TABLES
from dimflow.kinds.settings import Delay, OrSwitch, Series, Temporal


class Settings(Series):
    suffixes, turn = (*ARRAY_FILES, *TABLES), 2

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

    @model_validator(mode="after")
    def _has_coordinates_if_needed(self) -> Self:
        if self.delay and "temporal" not in self.model_fields_set:
            self.temporal = "auto"
        if self.metric == "precomputed" and self.temporal != "none":
            raise InputError(
                "the correction for time needs coordinates, not distances. Set temporal to none."
            )
        return self

    @property
    def protocols(self) -> list[str]:
        return [] if (self.temporal, self.stride) == ("none", None) else super().protocols
