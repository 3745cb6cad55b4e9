"""Choose the processor that torch runs on."""

import logging
import warnings
from typing import Any

import numpy as np
import torch

from dimflow.accelerator import granted_gpus, job_device_name
from dimflow.errors import InputError

CPU_TILE_BYTES = 2**26
LARGEST_TILE_BYTES = 2**33


def torch_device(name: str) -> torch.device:
    present = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available(), "cpu": True}
    if name == "auto":
        return torch.device(next(kind for kind, there in present.items() if there))
    if not present.get(name):
        raise InputError(
            f"device is '{name}', but torch {torch.__version__} finds none. Set device to auto or cpu."
        )
    return torch.device(name)


def job_device() -> tuple[torch.device, dict[str, Any]]:
    """The device that the config asks for, and the facts to record. A GPU that is granted but unusable is reported."""
    asked = job_device_name()
    device, notes = torch_device(asked), []
    granted = granted_gpus()
    if granted and device.type != "cuda":
        build = "finds no working driver or device" if torch.version.cuda else "is built without CUDA"
        why = (
            f"the config sets device to {asked}" if asked != "auto" else f"torch {torch.__version__} {build}"
        )
        notes.append(f"the job was granted GPU {granted} but ran on the CPU, because {why}.")
        logging.getLogger("dimflow").warning(notes[0])
    name = torch.cuda.get_device_name(device) if device.type == "cuda" else device.type
    return device, {"device": name, "granted_gpus": granted, "notes": notes}


def free_bytes(device: torch.device) -> int:
    """What the driver has free, and what torch holds but is not using."""
    return (
        torch.cuda.mem_get_info(device)[0]
        + torch.cuda.memory_reserved(device)
        - torch.cuda.memory_allocated(device)
    )


def tile_bytes(device: torch.device) -> int:
    return min(free_bytes(device) // 4, LARGEST_TILE_BYTES) if device.type == "cuda" else CPU_TILE_BYTES


def upload(array: np.ndarray, device: torch.device) -> torch.Tensor:
    """On the CPU this shares the array's memory, so the result must not be written to."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The given NumPy array is not writable")
        return torch.from_numpy(np.ascontiguousarray(array)).to(device)
