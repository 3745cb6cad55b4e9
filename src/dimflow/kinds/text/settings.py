"""The keys of `kind: text`."""

from pathlib import Path
from typing import Any, Self

from pydantic import StrictBool, model_validator

from dimflow.core.errors import InputError
from dimflow.core.fields import Count, Separator
from dimflow.io.formats import JSON_LINES, TABLES
from dimflow.kinds.settings import Dataset


class Settings(Dataset):
    suffixes, stimuli = (*TABLES, *JSON_LINES), "texts"
    draws_its_samples, has_images, has_raw = True, True, False

    column: str | None = None
    labels: str | None = None
    separator: Separator | None = None
    header: StrictBool | Count | None = None
    apart: bool = False

    @model_validator(mode="after")
    def _has_a_model(self) -> Self:
        if not self.models:
            raise InputError("text has no dimension without a model. Add one to 'models', in a study.")
        return self

    @classmethod
    def recognises(cls, path: Path, given: dict[str, Any]) -> bool:
        return False
