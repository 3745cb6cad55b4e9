"""Decide whether a piece of the engine's work goes to a GPU, without importing torch where it cannot."""

import os
import shutil
import sys
from typing import Any

from dimflow.errors import InputError

# Multiply-adds below which the CPU finishes first: before and after torch has started CUDA, which takes seconds.
WORTH_STARTING, WORTH_SENDING = 5e11, 2e9
LARGEST_SHARE_OF_MEMORY = 0.3


def engine_device(asked: Any, work: float, size_bytes: int) -> Any:
    """A torch device, or None for the compiled CPU kernels. A torch.device is taken as it is, even the CPU.

    Apple's GPUs have no float64, which exact distances need, so they only embed.
    """
    if not isinstance(asked, str):
        return asked
    if asked not in ("auto", "cpu", "cuda", "mps"):
        raise InputError(f"device must be 'auto', 'cpu', 'cuda' or 'mps', not {asked!r}.")
    if asked in ("cpu", "mps"):
        return None
    if asked == "auto":
        started = "torch" in sys.modules and sys.modules["torch"].cuda.is_initialized()
        if (
            work < (WORTH_SENDING if started else WORTH_STARTING)
            or _has_no_gpu_of_its_own()
            or not (started or shutil.which("nvidia-smi"))
        ):
            return None
    from dimflow.devices import free_bytes, torch_device

    device = torch_device(asked)
    if device.type != "cuda":
        return None
    if size_bytes > LARGEST_SHARE_OF_MEMORY * free_bytes(device):
        if asked == "cuda":
            raise InputError(
                f"{size_bytes / 1e9:.1f} GB of points do not leave room on the GPU. Set device to auto or"
                " cpu."
            )
        return None
    return device


def granted_gpus() -> str:
    return os.environ.get("SLURM_STEP_GPUS") or os.environ.get("SLURM_JOB_GPUS") or ""


def job_device_name() -> str:
    """The config's `device`, which reaches jobs outside their settings. A cluster job uses no GPU but its own."""
    return "cpu" if _has_no_gpu_of_its_own() else os.environ.get("DIMFLOW_DEVICE", "auto")


def _has_no_gpu_of_its_own() -> bool:
    return "SLURM_JOB_ID" in os.environ and not granted_gpus()
