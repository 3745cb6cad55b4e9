"""Choose the processor that torch runs on."""

import torch

from dimflow.errors import InputError


def torch_device(name: str) -> torch.device:
    present = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available(), "cpu": True}
    if name == "auto":
        return torch.device(next(kind for kind, there in present.items() if there))
    if not present[name]:
        raise InputError(
            f"device is '{name}', but torch {torch.__version__} finds none. Set device to auto or cpu."
        )
    return torch.device(name)


def describe(device: torch.device) -> str:
    return torch.cuda.get_device_name(device) if device.type == "cuda" else device.type
