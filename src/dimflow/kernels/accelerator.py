"""Decide whether a piece of the engine's work goes to a GPU, without importing torch where it cannot."""

import os
import shutil
import sys
import warnings
from typing import Any

from dimflow.core.errors import DeviceWarning, InputError

# Multiply-adds below which the CPU finishes first: before and after torch has started CUDA, which takes seconds.
WORTH_STARTING, WORTH_SENDING = 5e11, 2e9
# The search holds up to nine times its points.
LARGEST_SHARE_OF_MEMORY = 0.1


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
    from dimflow.kernels.devices import free_bytes, torch_device

    device = torch_device(asked)
    if device.type != "cuda":
        return None
    try:
        fits = size_bytes <= LARGEST_SHARE_OF_MEMORY * free_bytes(device)
    except RuntimeError as error:
        fall_back("the work", f"the GPU does not answer ({error})")
        return None
    if not fits and asked == "cuda":
        fall_back("the work", f"{size_bytes / 1e9:.1f} GB of points leave no room on the GPU")
    return device if fits else None


def fall_back(what: str, why: str) -> None:
    warnings.warn(f"{what} ran on the CPU, because {why.splitlines()[0]}.", DeviceWarning, stacklevel=2)


def granted_gpus() -> str:
    return os.environ.get("SLURM_STEP_GPUS") or os.environ.get("SLURM_JOB_GPUS") or ""


def own_device(asked: str) -> str:
    """A cluster job uses no GPU but its own."""
    return "cpu" if _has_no_gpu_of_its_own() else asked


def _has_no_gpu_of_its_own() -> bool:
    return "SLURM_JOB_ID" in os.environ and not granted_gpus()
