"""The keys of `kind: images`."""

from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from dimflow.core.errors import InputError
from dimflow.core.fields import AnyCase, Count, Labels
from dimflow.io.folders import IMAGE_SUFFIXES, list_images
from dimflow.io.formats import ARRAY_FILES, COLUMNAR, IMAGE_SETS
from dimflow.kinds.images import BUNDLED, RAW_SIZE
from dimflow.kinds.settings import Dataset


class Settings(Dataset):
    built_in, suffixes, turn = BUNDLED, (*IMAGE_SETS, *IMAGE_SUFFIXES, *ARRAY_FILES), 1
    draws_its_samples, has_images, values_per_byte = True, True, 0.5

    split: Annotated[Literal["train", "test", "unlabeled"] | None, AnyCase] = None
    skip: Annotated[int, Field(ge=0)] | None = None
    key: str | None = None
    labels: str | None = None
    exclude: Labels = []
    raw_size: Annotated[tuple[Count, Count] | Literal["native"], AnyCase] = RAW_SIZE
    model_input: Annotated[Literal["original", "raw"], AnyCase] = "original"

    @model_validator(mode="after")
    def _has_a_model_to_give_to(self) -> Self:
        if self.model_input == "raw" and (not self.models or self.raw_size == "native"):
            raise InputError("'model_input' does not apply without 'models' and a 'raw_size'. Remove it.")
        return self

    @classmethod
    def recognises(cls, path: Path, given: dict[str, Any]) -> bool:
        if "pooling" in given or (
            path.is_dir()
            and any(file.suffix in (*ARRAY_FILES, *COLUMNAR) for file in path.iterdir())
            and not list_images(path)[0]
        ):
            return False
        if path.is_dir() or not path.name.lower().endswith(ARRAY_FILES):
            return path.is_dir() or super().recognises(path, given)
        from dimflow.io.array_files import shapes_in

        shapes = [shape for key, shape in shapes_in(path).items() if key in given.get("key", [key])]
        stacked = [shape for shape in shapes if len(shape) > 2]
        if not stacked or any(len(shape) == 2 and min(shape) > 1 for shape in shapes):
            return False
        if len(stacked[0]) == 3 and stacked[0][1] != stacked[0][2]:
            raise InputError(
                f"an array of shape {stacked[0]} could be images, or trials x time x units. Add --kind images"
                " or --kind population; or for tokens, --pooling."
            )
        return True

    @property
    def simulated(self) -> bool:
        return False
