"""Choose the processor that torch runs on."""

import logging
import os
from typing import Any

import torch

from dimflow.errors import InputError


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
    asked = os.environ["DIMFLOW_DEVICE"]
    device, notes = torch_device(asked), []
    granted = os.environ.get("SLURM_STEP_GPUS") or os.environ.get("SLURM_JOB_GPUS") or ""
    if granted and device.type != "cuda":
        build = "finds no working driver or device" if torch.version.cuda else "is built without CUDA"
        why = (
            f"the config sets device to {asked}" if asked != "auto" else f"torch {torch.__version__} {build}"
        )
        notes.append(f"the job was granted GPU {granted} but ran on the CPU, because {why}.")
        logging.getLogger("dimflow").warning(notes[0])
    name = torch.cuda.get_device_name(device) if device.type == "cuda" else device.type
    return device, {"device": name, "granted_gpus": granted, "notes": notes}
