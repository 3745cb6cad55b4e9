"""Encoded images in a column of a Parquet or Arrow file, as Hugging Face's datasets keep them."""

from io import BytesIO
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from dimflow.core.errors import InputError, listed
from dimflow.io.array_files import readable
from dimflow.io.matrices import read_frame
from dimflow.kinds.images.pixels import as_images


def images_in_column(
    path: Path, key: str | None, labels: str | None, notes: list[str]
) -> tuple[np.ndarray, np.ndarray | None]:
    frame = read_frame(path)[0]
    holding = [
        name for name in frame if isinstance(frame[name].iloc[0], bytes | dict) and key in (None, name)
    ]
    if len(holding) != 1 or labels not in (None, *frame):
        raise InputError(
            f"it has the columns {listed(frame)}. Name that of the images in 'key', and any 'labels'."
        )
    pictures = []
    for at, cell in enumerate(frame[holding[0]]):
        with readable(f"Parquet or Arrow (the image in row {at})"):
            encoded = (
                cell
                if isinstance(cell, bytes)
                else cell["bytes"] or (path.parent / cell["path"]).read_bytes()
            )
            pictures.append(ImageOps.exif_transpose(Image.open(BytesIO(encoded))))
    sizes, modes = [one.size for one in pictures], {one.mode for one in pictures}
    usual = max(dict.fromkeys(sizes[:1000]), key=sizes[:1000].count)
    if odd := len(sizes) - sizes.count(usual):
        notes.append(f"{odd} images of other sizes were resized to the commonest, {usual[0]} x {usual[1]}")
    mode = modes.pop() if modes in ({"L"}, {"RGB"}, {"I;16"}) else "RGBA"
    array = np.stack([np.asarray(one.convert(mode).resize(usual)) for one in pictures])
    labels = labels or ("label" if "label" in frame else None)
    return as_images(array, notes), frame[labels].to_numpy() if labels else None  # type: ignore[return-value]
