"""A model's image preprocessing, done a batch at a time on the model's device.

Pillow resizes by two linear passes and rounds to 8 bits after each. The same two passes as matrix
products give the same pixels, without a call for each image.
"""

from functools import cache
from typing import Any

import numpy as np
import torch
from PIL import Image

from dimflow.core.arrays import ImageArray
from dimflow.core.errors import InputError
from dimflow.core.parallel import map_threaded
from dimflow.kinds.images.pixels import Images, as_pillow

Size = tuple[int, int]
# ConvNeXt's processor, which ResNet shares, warps without cropping from this size up.
CONVNEXT_WARPS_FROM = 384
# Larger images, and files of mixed sizes, go through Pillow itself.
MOST_VALUES_BY_PRODUCT = 3 * 320 * 320


def rescale_processor(processor: Any, image_size: int) -> None:
    """Scale the resize and the crop together, so that the model sees the same part of each image."""
    crops = getattr(processor, "do_center_crop", False)
    final = processor.crop_size if crops else processor.size
    factor = image_size / (final.height or final.shortest_edge)
    for size in [processor.size, processor.crop_size] if crops else [processor.size]:
        for side in ("height", "width", "shortest_edge"):
            if getattr(size, side):
                setattr(size, side, round(getattr(size, side) * factor))


class PixelPipeline:
    def __init__(self, processor: Any, device: torch.device) -> None:
        self.processor, self.device = processor, device
        scale = processor.rescale_factor if processor.do_rescale else 1
        mean, spread = (processor.image_mean, processor.image_std) if processor.do_normalize else (0, 1)
        self.gain = (scale / torch.tensor(spread, device=device).float()).reshape(-1, 1, 1)
        self.offset = (
            (-torch.tensor(mean, device=device) / torch.tensor(spread, device=device))
            .float()
            .reshape(-1, 1, 1)
        )
        self.weights = cache(self._weights)

    def geometry(self, height: int, width: int) -> tuple[Size, Size]:
        """The size that an image is resized to, and the size then cut from its centre."""
        processor = self.processor
        edge, crop = processor.size.shortest_edge, None
        if getattr(processor, "do_center_crop", False):
            crop = (processor.crop_size.height, processor.crop_size.width)
        if not processor.do_resize:
            resized = (height, width)
        elif not edge:
            resized = (processor.size.height, processor.size.width)
        elif hasattr(processor, "crop_pct") and edge >= CONVNEXT_WARPS_FROM:
            resized = (edge, edge)
        else:
            if hasattr(processor, "crop_pct"):
                edge, crop = int(edge / processor.crop_pct), (edge, edge)
            resized = (
                (int(edge * height / width), edge) if width <= height else (edge, int(edge * width / height))
            )
        return resized, crop or resized

    def _weights(self, length: int, resized: int, crop: int) -> torch.Tensor:
        """Pillow's weights along one axis, read off by resizing an identity matrix: length x crop."""
        identity = Image.fromarray(np.eye(length, dtype=np.float32))
        weights = np.array(identity.resize((resized, length), self.processor.resample))
        first = (resized - crop) // 2
        return torch.tensor(weights[:, first : first + crop], device=self.device)

    def __call__(self, images: Images) -> torch.Tensor:
        """The n x 3 x height x width values that the model takes."""
        if isinstance(images, np.ndarray) and images[0].size <= MOST_VALUES_BY_PRODUCT:
            batch = self._resize_together(images)
        else:
            resized = map_threaded(lambda at: self._resize_one(images[at]), range(len(images)), None)
            batch = torch.from_numpy(np.stack(resized)).to(self.device).permute(0, 3, 1, 2).float()
        return torch.addcmul(self.offset, batch.expand(-1, 3, -1, -1), self.gain)

    def _resize_one(self, image: ImageArray) -> ImageArray:
        (height, width), (rows, columns) = self.geometry(*image.shape[:2])
        resized = np.asarray(as_pillow(image).resize((width, height), self.processor.resample).convert("RGB"))
        return resized[(height - rows) // 2 :, (width - columns) // 2 :][:rows, :columns]

    def _resize_together(self, images: ImageArray) -> torch.Tensor:
        _, height, width, _ = images.shape
        resized, crop = self.geometry(height, width)
        batch = torch.from_numpy(np.array(images)).to(self.device).permute(0, 3, 1, 2).float()
        batch = _to_byte(batch @ self.weights(width, resized[1], crop[1]))
        return _to_byte(self.weights(height, resized[0], crop[0]).T @ batch)

    def check(self) -> None:
        """Refuse a processor that does something other than resize, crop and normalise."""
        probe = np.random.default_rng(0).integers(0, 256, (1, 45, 61, 3), np.uint8)
        expected = self.processor(Image.fromarray(probe[0]), return_tensors="pt")["pixel_values"]
        with torch.autocast("cpu", enabled=False):
            found = self(probe).cpu()
        if found.shape != expected.shape or ((found - expected).abs() / self.gain.cpu()).mean() > 1:
            raise InputError(
                f"its image processor, {type(self.processor).__name__}, is not supported. "
                "Use a CLIP, DINOv2, ViT or ResNet model."
            )


def _to_byte(values: torch.Tensor) -> torch.Tensor:
    return values.add_(0.5).floor_().clamp_(0, 255)
