"""Choose the processor that torch runs on, and take no result of a GPU on trust."""

import os
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from typing import TypeVar

import numpy as np
import torch
from filelock import FileLock

from dimflow.core.errors import DeviceWarning, InputError
from dimflow.kernels.accelerator import fall_back, granted_gpus

CPU_TILE_BYTES = 2**26
LARGEST_TILE_BYTES = 2**33
# Out of memory, the tiles are cut to a quarter so many times.
SHRINKINGS = 4
# A missing kernel, driver or type, or a lack of memory, comes as one of these.
DEVICE_ERRORS = (RuntimeError, AssertionError, TypeError)
Result = TypeVar("Result")


def torch_device(name: str) -> torch.device:
    present = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available(), "cpu": True}
    if name == "auto":
        return torch.device(next(kind for kind, there in present.items() if there))
    if not present.get(name):
        raise InputError(
            f"device is '{name}', but torch {torch.__version__} finds none. Set device to auto or cpu."
        )
    return torch.device(name)


@contextmanager
def job_device(asked: str) -> Iterator[torch.device]:
    """The device for a job that runs a model. A GPU that is granted but unusable is reported."""
    device = torch_device(asked)
    granted = granted_gpus()
    if granted and device.type != "cuda":
        build = "finds no working driver or device" if torch.version.cuda else "is built without CUDA"
        why = (
            f"the config sets device to {asked}" if asked != "auto" else f"torch {torch.__version__} {build}"
        )
        warnings.warn(
            f"the job was granted GPU {granted} but ran on the CPU, because {why}.",
            DeviceWarning,
            stacklevel=2,
        )
    # Local jobs take turns at a GPU, since each sizes its batches for the whole of it. SLURM sees to its own.
    shared = device.type != "cpu" and "SLURM_JOB_ID" not in os.environ
    with FileLock(".snakemake/gpu.lock") if shared else nullcontext():
        yield device


def name_of(device: torch.device) -> str:
    return torch.cuda.get_device_name(device) if device.type == "cuda" else device.type


@contextmanager
def full_precision(device: torch.device) -> Iterator[None]:
    """Whatever the caller has set: no autocast, and no TF32, which cuDNN's convolutions take by default."""
    backends = torch.backends.cuda.matmul, torch.backends.cudnn.conv, torch.backends.mkldnn.matmul
    before = [backend.fp32_precision for backend in backends]
    for backend in backends:
        backend.fp32_precision = "ieee"
    try:
        with torch.autocast(device.type, enabled=False):
            yield
    finally:
        for backend, precision in zip(backends, before, strict=True):
            backend.fp32_precision = precision


def is_out_of_memory(error: Exception) -> bool:
    """Apple's GPUs, and CUDA's libraries, have no error of their own for it."""
    return (
        isinstance(error, torch.OutOfMemoryError)
        or "out of memory" in str(error)
        or "ALLOC_FAILED" in str(error)
    )


def checked(
    what: str, device: torch.device, compute: Callable[[int], Result], agrees: Callable[[Result], bool]
) -> Result | None:
    """The device's result, from tiles of so many bytes. None, with a warning, if it fails or disagrees with the CPU."""
    for shrinking in range(SHRINKINGS + 1):
        try:
            with full_precision(device):
                result = compute(tile_bytes(device) >> 2 * shrinking)
        except DEVICE_ERRORS as error:
            if is_out_of_memory(error):
                why = f"{device.type} ran out of memory"
                continue
            why = f"{device.type} failed: {error}"
            break
        if agrees(result):
            return result
        why = f"{device.type} gave other results than the CPU on a sample"
        break
    fall_back(what, why)
    return None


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
