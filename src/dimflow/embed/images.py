"""An image model in the transformers format."""

from functools import cache
from pathlib import Path
from typing import Any

import torch
import transformers

from dimflow.core.errors import InputError
from dimflow.embed.architectures import architecture_of
from dimflow.embed.model import CPU, Batch, Model
from dimflow.embed.pixels import PixelPipeline, rescale_processor
from dimflow.embed.pretrained import config_in, loading, weights_in
from dimflow.kinds.images.pixels import Images


class ImageModel(Model):
    unit = "image"

    def __init__(
        self, folder: Path, image_size: int | None, device: torch.device, half: bool = False
    ) -> None:
        super().__init__(device, half)
        with loading(folder, "an image", "preprocessor_config.json"):
            self.network = network = _load_network(folder)
            processor = transformers.AutoImageProcessor.from_pretrained(
                folder, backend="pil", trust_remote_code=False
            )
        if image_size is not None:
            if image_size < getattr(network.config, "patch_size", 1):
                raise InputError(
                    f"image_size is below the model's patch of {network.config.patch_size}. Raise it."
                )
            rescale_processor(processor, image_size)
        self.architecture = architecture = architecture_of(network.config.model_type)
        self.model_type, self.described, self.pooling = (
            network.config.model_type,
            architecture.described,
            architecture.pooling,
        )
        self.pipeline = cache(lambda device: PixelPipeline(processor, device))
        self.pipeline(CPU).check()
        self.options = (
            {"interpolate_pos_encoding": True} if image_size and architecture.fixed_positions else {}
        )

    def prepare(self, stimuli: Images, device: torch.device) -> Batch:
        batch = {"pixel_values": (pixels := self.pipeline(device)(stimuli)), **self.options}
        if self.model_type == "vit_mae":
            # Its patches are otherwise shuffled at random, even where none is masked.
            patches = (pixels.shape[2] // (side := self.network.config.patch_size)) * (
                pixels.shape[3] // side
            )
            batch["noise"] = torch.arange(patches, device=device).expand(len(pixels), -1).float()
        return batch

    def embedding(self, output: Any, batch: Batch) -> torch.Tensor:
        # A copy, since a class token would otherwise keep every other token in memory.
        return self.architecture.embedding(output).flatten(1).float().clone()

    def untrained(self, network: Any) -> Any:
        idle = self.architecture.idle_pooler and not self.head
        return type(network)(network.config, **{"add_pooling_layer": False} if idle else {})


def _load_network(folder: Path) -> Any:
    config = config_in(folder)
    if config.model_type == "clip":
        config.vision_config.projection_dim = config.projection_dim
    # Other models have these towers too, and put heads of their own on them.
    config = config.vision_config if config.model_type in ("clip", "siglip") else config
    options = {"add_pooling_layer": False} if architecture_of(config.model_type).idle_pooler else {}
    if config.model_type == "vit_mae":
        config.mask_ratio = 0.0
    kind = (
        transformers.CLIPVisionModelWithProjection
        if config.model_type == "clip_vision_model"
        else transformers.AutoModel
    )
    return weights_in(folder, kind, config, (), **options)
