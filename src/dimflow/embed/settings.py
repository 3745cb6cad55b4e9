"""What a job that runs a model is told."""

from typing import Any, NamedTuple


class Embedding(NamedTuple):
    source: str
    revision: str | None = None
    image_size: int | None = None
    precision: str = "float32"
    pooling: str | None = None
    max_tokens: int | None = None
    # Of a model that `source` gives by its import path.
    weights: str | None = None
    arguments: dict[str, Any] | None = None
    # 'images', 'texts', 'clips' or 'rows'.
    stimuli: str = "images"
    # The model gets the images in grey at this size, if there is one.
    shrink_to: list[int] | None = None
    # For a profile of its layers: the function's options, and the labels of its rows.
    options: dict[str, Any] | None = None
    labels: dict[str, str] | None = None
