"""The keys of `kind: synthetic`."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from dimflow.core.errors import InputError
from dimflow.core.fields import Count
from dimflow.kinds.settings import Dataset

MANIFOLDS = ("gaussian", "cube", "ball", "sphere", "torus", "swiss_roll")
SIGNALS = ("gaussian_noise", "uniform_noise", "sine_waves")
MOST_SYNTHETIC_VALUES = 10**9


class Settings(Dataset):
    built_in, draws_its_samples = (*MANIFOLDS, *SIGNALS, "five_manifolds"), True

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

    @property
    def true_dimensions(self) -> dict[str, int]:
        return {"": self.dimension} if self.dimension else {}
