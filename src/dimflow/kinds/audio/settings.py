"""The keys of `kind: audio`."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from dimflow.core.errors import InputError
from dimflow.core.fields import Count, Labels, Positive
from dimflow.io.formats import SOUNDS
from dimflow.kinds.settings import Series


class Settings(Series):
    suffixes, draws_its_samples, values_per_byte = SOUNDS, True, 0.5

    has_images, stimuli = True, "clips"

    clip: Positive | None = None
    apart: bool = False
    classes: Labels | None = None
    exclude: Labels = []
    rate: Count = 44100
    window: Annotated[Count, Field(ge=3)] = 200
    step: Count = 1

    @model_validator(mode="after")
    def _has_no_stride(self) -> Self:
        if self.clip and not self.models:
            raise InputError("'clip' cuts sound for a model. Add one to 'models', or remove it.")
        if self.stride is not None:
            raise InputError(
                "windows of sound are not thinned. Remove 'stride', and use 'samples' for fewer."
            )
        return self
