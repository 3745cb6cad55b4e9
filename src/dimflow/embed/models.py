"""Load an image model from a folder, and say which of its outputs is the embedding."""

from pathlib import Path
from typing import Any

import torch
import transformers

from dimflow.embed.pixels import PixelPipeline, rescale_processor
from dimflow.errors import InputError

LEAST_COSINE = 0.99995
# These have learnt positions, and must be told to interpolate them for another image size.
FIXED_POSITIONS = {"clip_vision_model", "vit", "siglip_vision_model"}


class _LinearByConvolution(torch.nn.Linear):
    """The same product as a 1 x 1 convolution, which torch gives to oneDNN: on AMD, twice as fast as MKL."""

    def forward(self, values: torch.Tensor) -> torch.Tensor:
        column = values.reshape(1, -1, 1, self.in_features).permute(0, 3, 1, 2)
        product = torch.nn.functional.conv2d(column, self.weight[..., None, None], self.bias)
        return product.permute(0, 2, 3, 1).reshape(*values.shape[:-1], self.out_features)


def _ready(network: Any, device: torch.device) -> Any:
    if device.type == "cpu" and torch.backends.mkl.is_available() and torch.backends.mkldnn.is_available():
        for module in network.modules():
            if type(module) is torch.nn.Linear:
                module.__class__ = _LinearByConvolution
    return network.eval().to(device)


class ImageModel:
    def __init__(
        self, folder: Path, image_size: int | None, device: torch.device, half: bool = False
    ) -> None:
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        try:
            network = _load_network(folder)
            processor = transformers.AutoImageProcessor.from_pretrained(
                folder, backend="pil", trust_remote_code=False
            )
        except InputError:
            raise
        # Each of transformers, safetensors and torch has errors of its own for a damaged file.
        except Exception as error:
            raise InputError(
                f"{folder} does not hold an image model that transformers can load"
                f" ({str(error).splitlines()[0]}). It needs config.json, preprocessor_config.json and whole"
                " weights."
            ) from None
        if image_size is not None:
            if image_size < getattr(network.config, "patch_size", 1):
                raise InputError(
                    f"image_size is below the model's patch of {network.config.patch_size}. Raise it."
                )
            rescale_processor(processor, image_size)
        self.network, self.pixels = _ready(network, device), PixelPipeline(processor, device)
        self.device, self.half = device, half
        resized = image_size is not None and network.config.model_type in FIXED_POSITIONS
        self.options = {"interpolate_pos_encoding": True} if resized else {}

    def forward(self, pixels: torch.Tensor, **options: Any) -> Any:
        with torch.inference_mode(), torch.autocast(self.device.type, torch.float16, enabled=self.half):
            return self.network(pixel_values=pixels, **self.options, **options)

    def embed(self, pixels: torch.Tensor) -> torch.Tensor:
        # A copy, since a class token would otherwise keep every other token in memory.
        return self.embedding(self.forward(pixels)).clone()

    def check_precision(self, pixels: torch.Tensor) -> None:
        """Keep float16 only if, on these images, it matches float32. Some models overflow in it."""
        if self.half:
            quick, self.half = self.embed(pixels), False
            self.half = bool(torch.cosine_similarity(quick, self.embed(pixels)).min() >= LEAST_COSINE)

    def forget(self, seed: int) -> None:
        """Replace the weights with those that training would start from."""
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(seed)
            options = {"add_pooling_layer": False} if self.network.config.model_type == "vit" else {}
            self.network = _ready(type(self.network)(self.network.config, **options), self.device)

    def embedding(self, output: Any) -> torch.Tensor:
        """CLIP's projection, else the pooled output, else (for ViT, whose pooler is untrained) the class token."""
        for name in ("image_embeds", "pooler_output"):
            if (vectors := getattr(output, name, None)) is not None:
                return vectors.flatten(1).float()
        return output.last_hidden_state[:, 0].float()


def _load_network(folder: Path) -> Any:
    config = transformers.AutoConfig.from_pretrained(folder, trust_remote_code=False)
    if config.model_type == "clip":
        config.vision_config.projection_dim = config.projection_dim
    config = getattr(config, "vision_config", config)
    kind = (
        transformers.CLIPVisionModelWithProjection
        if config.model_type == "clip_vision_model"
        else transformers.AutoModel
    )
    options = {"add_pooling_layer": False} if config.model_type == "vit" else {}
    network, report = kind.from_pretrained(
        folder, config=config, dtype=torch.float32, weights_only=True, output_loading_info=True, **options
    )
    if missing := sorted(report["missing_keys"]):
        raise InputError(
            f"the weights in {folder} lack {len(missing)} tensors, such as {missing[0]}, which would be left"
            " random. Use a complete checkpoint."
        )
    return network
