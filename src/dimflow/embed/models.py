"""Load an image model from a folder, and say which of its outputs is the embedding."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers

from dimflow.core.arrays import FloatArray, runs
from dimflow.core.errors import InputError
from dimflow.embed.architectures import architecture_of
from dimflow.embed.pixels import PixelPipeline, rescale_processor
from dimflow.kernels.accelerator import fall_back
from dimflow.kernels.devices import DEVICE_ERRORS, full_precision, is_out_of_memory
from dimflow.kinds.images.pixels import Images

LEAST_COSINE = 0.99995
# A device's activations may differ from the CPU's by this share of their length, on so many images of a batch.
LARGEST_ERROR, CHECKED_IMAGES = 0.02, 4
BATCH = {"cpu": 32, "mps": 64, "cuda": 512}
CPU = torch.device("cpu")
Compute = Callable[[torch.Tensor], list[torch.Tensor]]


class _LinearByConvolution(torch.nn.Linear):
    """The same product as a 1 x 1 convolution, which torch gives to oneDNN: on AMD, twice as fast as MKL."""

    def forward(self, values: torch.Tensor) -> torch.Tensor:
        column = values.reshape(1, -1, 1, self.in_features).permute(0, 3, 1, 2)
        product = torch.nn.functional.conv2d(column, self.weight[..., None, None], self.bias)
        return product.permute(0, 2, 3, 1).reshape(*values.shape[:-1], self.out_features)


def _use_convolutions(network: Any) -> None:
    if torch.backends.mkl.is_available() and torch.backends.mkldnn.is_available():
        for module in network.modules():
            if type(module) is torch.nn.Linear:
                module.__class__ = _LinearByConvolution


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
        self.architecture, self.processor = architecture_of(network.config.model_type), processor
        self.network, self.pixels = network.eval(), PixelPipeline(processor, CPU)
        self.pixels.check()
        self.device, self.half, self.batch = device, half, BATCH[device.type]
        # Whether the network is on the device, and whether that has matched the CPU.
        self.placed, self.trusted = False, device.type == "cpu"
        self.options = (
            {"interpolate_pos_encoding": True} if image_size and self.architecture.fixed_positions else {}
        )

    def forward(self, pixels: torch.Tensor, **options: Any) -> Any:
        if self.network.config.model_type == "vit_mae":
            # Its patches are otherwise shuffled at random, even where none is masked.
            patches = (pixels.shape[2] // (side := self.network.config.patch_size)) * (
                pixels.shape[3] // side
            )
            options["noise"] = torch.arange(patches, device=pixels.device).expand(len(pixels), -1).float()
        with torch.inference_mode(), torch.autocast(pixels.device.type, torch.float16, enabled=self.half):
            return self.network(pixel_values=pixels, **self.options, **options)

    def embedding(self, output: Any) -> torch.Tensor:
        # A copy, since a class token would otherwise keep every other token in memory.
        return self.architecture.embedding(output).flatten(1).float().clone()

    def embed(self, images: Images) -> FloatArray:
        return self.run(images, lambda pixels: [self.embedding(self.forward(pixels))])[0]

    def run(self, images: Images, compute: Compute) -> list[FloatArray]:
        """Matrices with a row for each image. A device that fails takes smaller batches, and at last gives way."""
        while len(images) <= self.batch:
            try:
                found = self._on(self.device, images, compute)
                if self.trusted or self._matches_cpu(images, compute, found):
                    self.trusted = True
                    return found
                why = "gave other results than the CPU on a sample"
            except DEVICE_ERRORS as error:
                if is_out_of_memory(error) and len(images) > 1:
                    self.batch = len(images) // 2
                    continue
                if self.device.type == "cpu" and self.trusted:
                    raise
                why = "ran out of memory" if is_out_of_memory(error) else f"failed: {error}"
            fall_back("the model", f"{self.device.type} {why}")
            self.device, self.half, self.batch, self.placed, self.trusted = (
                CPU,
                False,
                BATCH["cpu"],
                False,
                True,
            )
        parts = [self.run(images[run], compute) for run in runs(len(images), self.batch)]
        return list(map(np.concatenate, zip(*parts, strict=True)))

    def _on(self, device: torch.device, images: Images, compute: Compute) -> list[FloatArray]:
        if not self.placed:
            self.network, self.pixels = self.network.to(device), PixelPipeline(self.processor, device)
            self.placed = True
            if self.device.type == "cpu":
                _use_convolutions(self.network)
        with full_precision(device):
            return [matrix.cpu().numpy() for matrix in compute(self.pixels(images))]

    def _matches_cpu(self, images: Images, compute: Compute, found: list[FloatArray]) -> bool:
        at, half = np.unique(np.linspace(0, len(images) - 1, CHECKED_IMAGES).astype(int)), self.half
        self.placed = self.half = False
        right = self._on(CPU, images[at], compute)
        self.placed, self.half = False, half
        return all(
            (
                np.linalg.norm(own[at] - expected, axis=1) <= LARGEST_ERROR * np.linalg.norm(expected, axis=1)
            ).all()
            for own, expected in zip(found, right, strict=True)
        )

    def check_precision(self, images: Images) -> None:
        """Keep float16 only if, on these images, it matches float32. Some models overflow in it."""
        if not self.half:
            return
        self.half, device = False, self.device
        exact = self.embed(images)
        if self.device is device:
            self.half = True
            quick = torch.from_numpy(self.embed(images))
            self.half &= bool(torch.cosine_similarity(quick, torch.from_numpy(exact)).min() >= LEAST_COSINE)
            # A full batch is still to be checked, since some faults come only with size.
            self.trusted = self.device.type == "cpu"

    def forget(self, seed: int) -> None:
        """Replace the weights with those that training would start from."""
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(seed)
            options = {"add_pooling_layer": False} if self.architecture.idle_pooler else {}
            self.network, self.placed = type(self.network)(self.network.config, **options).eval(), False


def _load_network(folder: Path) -> Any:
    config = transformers.AutoConfig.from_pretrained(folder, trust_remote_code=False)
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
    network, report = kind.from_pretrained(
        folder, config=config, dtype=torch.float32, weights_only=True, output_loading_info=True, **options
    )
    if missing := sorted(report["missing_keys"]):
        raise InputError(
            f"the weights in {folder} lack {len(missing)} tensors, such as {missing[0]}, which would be left"
            " random. Use a complete checkpoint."
        )
    return network
