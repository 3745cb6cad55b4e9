"""The keys of `kind: population`."""

from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from dimflow.core.errors import InputError
from dimflow.core.fields import AnyCase, Count, Labels, Positive, UserPath
from dimflow.io.formats import ARRAY_FILES, SUITE2P, TABLES
from dimflow.kinds.settings import Delay, OrSwitch, Series


class Settings(Series):
    suffixes = (*ARRAY_FILES, *TABLES, ".nwb")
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
    delay: Annotated[Delay | None, OrSwitch] = None
    match_rate: Positive | None = None
    units: Annotated[Count, Field(ge=4, le=4096)] = 128
    rank: Annotated[Count, Field(le=32)] | None = None

    @model_validator(mode="after")
    def _every_setting_applies(self) -> Self:
        idle = (
            ["units", "rank"]
            if self.path
            else [
                "key",
                "bin",
                "rate",
                "trial_length",
                "trials",
                "samples_axis",
                "separator",
                "header",
                "decimal",
            ]
        )
        for key in idle + ["rank"] * (not str(self.source).endswith("_network")):
            if getattr(self, key) != type(self).model_fields[key].default:
                raise InputError(f"'{key}' does not apply to {self.path or self.source}. Remove it.")
        return self

    @classmethod
    def recognises(cls, path: Path, given: dict[str, Any]) -> bool:
        suffix = path.suffix.lower()
        if (
            suffix == ".nwb"
            or path.name in SUITE2P
            or (path / "F.npy").exists()
            or {"bin", "smooth"} & given.keys()
        ):
            return True
        if suffix != ".mat" or given.keys() & {"labels", "features"}:
            return False
        from dimflow.kinds.population.matlab_trials import read_trials

        return bool(read_trials(path, given.get("key", []), None))
