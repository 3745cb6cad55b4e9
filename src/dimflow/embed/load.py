"""Choose the class that runs a model."""

import json
from pathlib import Path

import torch

from dimflow.core.errors import InputError, refuse_options
from dimflow.embed.model import Model
from dimflow.embed.modules import ModuleModel, TimmModel, as_floats, own_network
from dimflow.embed.settings import Embedding


def load_model(folder: Path, settings: Embedding, device: torch.device, logits: bool = False) -> Model:
    model = _without_head(folder, settings, device)
    if logits and not isinstance(model, ModuleModel):
        from dimflow.embed.pretrained import with_head

        model.head = with_head(folder)
        model.network = model.head.base_model
    return model


def _without_head(folder: Path, settings: Embedding, device: torch.device) -> Model:
    half, kind = settings.precision == "auto" and device.type == "cuda", settings.stimuli
    refuse_options(
        kind,
        image_size=settings.image_size if kind != "images" else None,
        max_tokens=settings.max_tokens if kind != "texts" else None,
    )
    if settings.weights:
        if kind not in ("images", "rows"):
            raise InputError(
                f"a model of your own takes images or a matrix, and not {kind}. Save it in the transformers"
                " format."
            )
        network = own_network(settings.source, settings.arguments or {}, settings.weights)
        return ModuleModel(
            network, device, settings.pooling, as_floats(settings.image_size) if kind == "images" else None
        )
    if kind == "texts":
        from dimflow.embed.texts import TextModel

        return TextModel(folder, settings.pooling, settings.max_tokens, device, half)
    if kind == "clips":
        from dimflow.embed.sounds import SoundModel

        return SoundModel(folder, settings.pooling, device, half)
    if kind == "rows":
        raise InputError(
            "a matrix takes only a model of your own. Give its import path as 'source', and 'weights'."
        )
    refuse_options("an image model, whose embedding is fixed by its type", pooling=settings.pooling)
    if (
        (config := folder / "config.json").is_file()
        and b'"pretrained_cfg"' in config.read_bytes()
        and "architecture" in json.loads(config.read_bytes())
    ):
        return TimmModel(folder, settings.image_size, device)
    from dimflow.embed.images import ImageModel

    return ImageModel(folder, settings.image_size, device, half)
