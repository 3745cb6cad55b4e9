"""What a job that runs a model is told."""

from typing import Any, NamedTuple


class Embedding(NamedTuple):
    source: str
    revision: str | None
    image_size: int | None
    precision: str
    # The model gets the images in grey at this size, if there is one.
    shrink_to: list[int] | None
    # For a profile of its layers: the function's options, and the labels of its rows.
    options: dict[str, Any] | None = None
    labels: dict[str, str] | None = None
