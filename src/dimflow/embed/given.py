"""A model and its stimuli, as Python gives them."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import torch

from dimflow.core.errors import InputError, refuse_options
from dimflow.core.pooling import POOLINGS
from dimflow.download.weights import fetch_model
from dimflow.embed.load import load_model
from dimflow.embed.model import Model
from dimflow.embed.modules import BorrowedModel, as_floats
from dimflow.embed.settings import Embedding
from dimflow.io.folders import IMAGE_SUFFIXES
from dimflow.io.formats import SOUNDS
from dimflow.kernels.devices import torch_device
from dimflow.kinds.images.files import ImageFiles
from dimflow.kinds.images.pixels import as_images
from dimflow.kinds.stimuli import Stimuli
from dimflow.kinds.text.read import checked_texts


def _stimuli(given: Any, notes: list[str]) -> tuple[str, Stimuli]:
    """Strings are texts, unless they all name images or all name sounds."""
    if isinstance(given, str | Path) or not len(given):
        raise InputError("expected several stimuli: a list of texts or files, or an array of images.")
    if isinstance(given, ImageFiles) or not isinstance(next(iter(given)), str | Path):
        return "images", as_images(given, notes)
    names = [str(one).lower() for one in given]
    if all(name.endswith(SOUNDS) for name in names):
        from dimflow.kinds.audio.read import as_clips

        return "clips", as_clips(list(map(Path, given)))[0]
    if all(name.endswith(IMAGE_SUFFIXES) for name in names) or isinstance(next(iter(given)), Path):
        return "images", as_images(list(given), notes)
    return "texts", checked_texts(list(given))


def model_and_stimuli(
    given: Any, model: Any, settings: Embedding, device: str, data_dir: str | Path, logits: bool = False
) -> tuple[Model, Stimuli, list[str]]:
    """And notes on the stimuli. `settings.source` is not read."""
    notes: list[str] = []
    if settings.pooling not in (None, *POOLINGS):
        raise InputError(f"pooling must be one of {', '.join(POOLINGS)}, not {settings.pooling!r}.")
    if isinstance(model, torch.nn.Module):
        refuse_options(
            "a module, which runs where it is",
            device=None if device == "auto" else device,
            max_tokens=settings.max_tokens,
        )
        if isinstance(given, list | tuple) and given and isinstance(given[0], str | Path):
            return (
                BorrowedModel(model, settings.pooling, as_floats(settings.image_size)),
                as_images(given, notes),
                notes,
            )
        refuse_options("tensors", image_size=settings.image_size)
        if isinstance(given, Mapping):
            given = [
                dict(zip(given, parts, strict=True))
                for parts in zip(*(own.split(32) for own in given.values()), strict=True)
            ]
        elif isinstance(given, torch.utils.data.Dataset):
            given = torch.utils.data.DataLoader(given, 32)
        return (
            BorrowedModel(model, settings.pooling, None),
            torch.tensor(given) if isinstance(given, np.ndarray) else given,
            notes,
        )
    kind, stimuli = _stimuli(given, notes)
    folder = (
        Path(model)
        if Path(model).is_dir()
        else fetch_model(str(model), settings.revision, Path(data_dir) / "models")[0]
    )
    pooling = None if kind == "images" or settings.pooling == "flatten" else settings.pooling
    return (
        load_model(folder, settings._replace(stimuli=kind, pooling=pooling), torch_device(device), logits),
        stimuli,
        notes,
    )
