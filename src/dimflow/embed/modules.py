"""Plain torch modules: timm's, one named by its import path, or one that Python hands over."""

import json
import runpy
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from copy import deepcopy
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import numpy as np
import torch
from safetensors.torch import load_file

from dimflow.core.arrays import FloatArray
from dimflow.core.errors import InputError
from dimflow.core.pooling import POOLINGS, pooled
from dimflow.embed.model import CPU, Batch, Compute, Model
from dimflow.io.array_files import readable
from dimflow.kinds.images.pixels import as_pillow
from dimflow.kinds.stimuli import Stimuli


def first_tensor(output: Any) -> torch.Tensor:
    while not isinstance(output, torch.Tensor):
        if not isinstance(output, Mapping | tuple | list) or not len(output):
            raise InputError(f"it gives a {type(output).__name__}, and no tensor. Choose another layer.")
        output = next(
            one for one in (output.values() if isinstance(output, Mapping) else output) if one is not None
        )
    return output


def _usual_pooling(network: Any) -> str:
    names = {name.rpartition(".")[2] for name, _ in network.named_parameters()}
    return "cls" if names & {"cls_token", "class_token", "class_embedding"} else "flatten"


class ModuleModel(Model):
    """`convert` turns one image into the network's input. Without it, the stimuli are that input."""

    def __init__(
        self,
        network: Any,
        device: torch.device,
        pooling: str | None = None,
        convert: Callable[[Any], torch.Tensor] | None = None,
    ) -> None:
        super().__init__(device)
        self.network, self.convert, self.pooling = network, convert, pooling or _usual_pooling(network)
        self.model_type, self.described = (
            type(network).__name__,
            "its output" + f", {POOLINGS[self.pooling]}" * bool(pooling),
        )

    def prepare(self, stimuli: Stimuli, device: torch.device) -> Batch:
        if self.convert:
            stimuli = torch.stack([self.convert(as_pillow(image)) for image in stimuli])
        kind = next(
            (one.dtype for one in self.network.parameters() if one.is_floating_point()), torch.float32
        )

        def moved(values: Any) -> Any:
            # A copy, since a network may work in place.
            values = torch.tensor(values) if isinstance(values, np.ndarray) else values.clone()
            return values.to(device, kind if values.is_floating_point() else None)

        if not isinstance(stimuli, Mapping):
            return {"input": moved(stimuli), "mask": None}
        named = {
            key: moved(values)
            for key, values in stimuli.items()
            if torch.is_tensor(values) and key not in ("label", "labels")
        }
        return {"named": named, "mask": named.get("attention_mask")}

    def forward(self, batch: Batch, **options: Any) -> Any:
        try:
            with torch.no_grad():
                return self.network(**batch["named"]) if "named" in batch else self.network(batch["input"])
        except (RuntimeError, TypeError, AssertionError) as error:
            if self.at.type != "cpu" or "named" in batch:
                raise
            raise InputError(
                f"the model fails on a batch of shape {tuple(batch['input'].shape)}: {error}"
            ) from error

    def embedding(self, output: Any, batch: Batch) -> torch.Tensor:
        return pooled(first_tensor(output).float(), self.pooling, batch["mask"])

    def untrained(self, network: Any) -> Any:
        fresh, reset = deepcopy(network), set()
        for module in reversed(list(fresh.modules())):
            if method := getattr(module, "reset_parameters", None) or getattr(
                module, "_reset_parameters", None
            ):
                method()
                reset |= {id(one) for one in module.parameters(recurse=False)}
        # Such as position embeddings, which no method resets.
        for loose in (one for one in fresh.parameters() if id(one) not in reset):
            torch.nn.init.normal_(loose, std=0.02)
        return fresh


class BorrowedModel(ModuleModel):
    """A caller's own module. It runs where it is, and nothing of it changes."""

    def __init__(
        self, network: Any, pooling: str | None, convert: Callable[[Any], torch.Tensor] | None
    ) -> None:
        super().__init__(network, next(network.parameters(), torch.empty(0)).device, pooling, convert)
        self.at = self.device

    def run(self, stimuli: Stimuli, compute: Compute) -> list[FloatArray]:
        with _evaluating(self.network):
            return [matrix.cpu().numpy() for matrix in compute(self.prepare(stimuli, self.at))]


@contextmanager
def _evaluating(network: Any) -> Iterator[None]:
    modes = {module: module.training for module in network.modules()}
    try:
        network.eval()
        yield
    finally:
        for module, training in modes.items():
            module.training = training


def as_floats(image_size: int | None) -> Callable[[Any], torch.Tensor]:
    """Channels x height x width, from 0 to 1."""

    def convert(image: Any) -> torch.Tensor:
        return (
            torch.tensor(
                np.atleast_3d(image.resize((image_size, image_size)) if image_size else image)
            ).permute(2, 0, 1)
            / 255
        )

    return convert


def _load_weights(network: Any, path: Path) -> Any:
    with readable("weights"):
        state = load_file(path) if path.suffix == ".safetensors" else torch.load(path, CPU, weights_only=True)
        state = next(
            (
                state[key]
                for key in ("state_dict", "model_state_dict", "model")
                if isinstance(state.get(key), Mapping)
            ),
            state,
        )
    if state.keys() != network.state_dict().keys():
        # As DataParallel saves them.
        state = {name.removeprefix("module."): values for name, values in state.items()}
    try:
        network.load_state_dict(state)
    except RuntimeError as error:
        raise InputError(f"{path} does not fit the model: {' '.join(str(error).split())[:300]}") from None
    return network.eval()


def own_network(source: str, arguments: dict[str, Any], weights: str) -> Any:
    """From file.py:name or package.module:name, a class or function that builds it."""
    place, _, name = source.rpartition(":")
    sys.path.append(str(Path(place).parent.absolute() if place.endswith(".py") else Path.cwd()))
    try:
        network = (runpy.run_path(place)[name] if place.endswith(".py") else resolve_name(source))(
            **arguments
        )
    except Exception as error:
        raise InputError(
            f"{source} could not be built ({type(error).__name__}: {error}). Check 'source' and 'arguments'."
        ) from None
    if not isinstance(network, torch.nn.Module):
        raise InputError(
            f"{source} gives a {type(network).__name__}, and no torch.nn.Module. Correct 'source'."
        )
    return _load_weights(network, Path(weights))


class TimmModel(ModuleModel):
    unit = "image"

    def __init__(self, folder: Path, image_size: int | None, device: torch.device) -> None:
        try:
            import timm
        # torchvision raises the second where it was built for another torch.
        except (ImportError, RuntimeError) as error:
            raise InputError(
                f"this is a timm model, and timm does not import ({error}). Run: pip install timm"
            ) from None
        config = json.loads((folder / "config.json").read_bytes())
        network = timm.create_model(
            config["architecture"], num_classes=config.get("num_classes"), **config.get("model_args", {})
        )
        sizes = config["pretrained_cfg"] | ({"input_size": (3, image_size, image_size)} if image_size else {})
        transform = timm.data.create_transform(**timm.data.resolve_data_config(pretrained_cfg=sizes))
        weights = folder / (
            "model.safetensors" if (folder / "model.safetensors").exists() else "pytorch_model.bin"
        )
        super().__init__(
            _load_weights(network, weights), device, None, lambda image: transform(image.convert("RGB"))
        )
        self.model_type, self.described = f"timm {config['architecture']}", "its pooled features"

    def embed(self, stimuli: Stimuli) -> FloatArray:
        def features(batch: Batch) -> list[torch.Tensor]:
            with torch.no_grad():
                return [
                    self.network.forward_head(
                        self.network.forward_features(batch["input"]), pre_logits=True
                    ).float()
                ]

        return self.run(stimuli, features)[0]
