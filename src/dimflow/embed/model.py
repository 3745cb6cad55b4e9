"""What every model shares: running batches on a device that is not taken on trust."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
import torch

from dimflow.core.arrays import FloatArray, IntArray, runs
from dimflow.kernels.accelerator import fall_back
from dimflow.kernels.devices import DEVICE_ERRORS, full_precision, is_out_of_memory
from dimflow.kinds.stimuli import Stimuli

LEAST_COSINE = 0.99995
# A device's activations may differ from the CPU's by this share of their length, on so many stimuli of a batch.
LARGEST_ERROR, CHECKED = 0.02, 4
BATCH = {"cpu": 32, "mps": 64, "cuda": 512}
CPU = torch.device("cpu")
# The keywords of the network's forward pass, and under 'mask' the positions that are no padding.
Batch = dict[str, Any]
Compute = Callable[[Batch], list[torch.Tensor]]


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


class Model:
    network: Any
    # For the record and the methods: its type, and what its embedding is.
    model_type: str
    described: str
    # How a layer's positions become one point, unless the user says otherwise.
    pooling = "flatten"
    unit = "sample"
    # The network with its head, where logits are wanted.
    head: Any = None
    at = CPU

    def __init__(self, device: torch.device, half: bool = False) -> None:
        self.device, self.half, self.batch = device, half, BATCH[device.type]
        # Whether the network is on the device, and whether that has matched the CPU.
        self.placed, self.trusted = False, device.type == "cpu"
        # What the user should be told, such as how many texts were cut short.
        self.notes: list[str] = []

    def prepare(self, stimuli: Stimuli, device: torch.device) -> Batch:
        raise NotImplementedError

    def embedding(self, output: Any, batch: Batch) -> torch.Tensor:
        raise NotImplementedError

    def batches(self, stimuli: Stimuli) -> Iterator[IntArray]:
        """The places of the stimuli that go through together."""
        return (np.arange(run.start, run.stop) for run in runs(len(stimuli), self.batch))

    def survey(self, stimuli: Stimuli) -> IntArray | None:
        """Each one's number of positions, where that varies. It notes any that are too long."""
        return None

    def forward(self, batch: Batch, **options: Any) -> Any:
        with torch.inference_mode(), torch.autocast(self.at.type, torch.float16, enabled=self.half):
            return (self.head or self.network)(
                **{key: batch[key] for key in batch if key != "mask"}, **options
            )

    def embed(self, stimuli: Stimuli) -> FloatArray:
        return self.run(stimuli, lambda batch: [self.embedding(self.forward(batch), batch)])[0]

    def run(self, stimuli: Stimuli, compute: Compute) -> list[FloatArray]:
        """Matrices in the order of the stimuli. A device that fails takes smaller batches, and at last gives way."""
        while len(stimuli) <= self.batch:
            try:
                found = self._on(self.device, stimuli, compute)
                if self.trusted or self._matches_cpu(stimuli, compute, found):
                    self.trusted = True
                    return found
                why = "gave other results than the CPU on a sample"
            except DEVICE_ERRORS as error:
                if is_out_of_memory(error) and len(stimuli) > 1:
                    self.batch = len(stimuli) // 2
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
        parts = [self.run(stimuli[run], compute) for run in runs(len(stimuli), self.batch)]
        return list(map(np.concatenate, zip(*parts, strict=True)))

    def _on(self, device: torch.device, stimuli: Stimuli, compute: Compute) -> list[FloatArray]:
        if not self.placed:
            (self.head or self.network).to(device)
            self.at, self.placed = device, True
            if self.device.type == "cpu":
                _use_convolutions(self.head or self.network)
        with full_precision(device):
            return [matrix.cpu().numpy() for matrix in compute(self.prepare(stimuli, device))]

    def _matches_cpu(self, stimuli: Stimuli, compute: Compute, found: list[FloatArray]) -> bool:
        at, half = np.unique(np.linspace(0, len(stimuli) - 1, CHECKED).astype(int)), self.half
        # With a row for each token, only the last rows are sure to line up.
        by_token = any(len(own) != len(stimuli) for own in found)
        self.placed = self.half = False
        right = self._on(CPU, stimuli[at[-1:] if by_token else at], compute)
        self.placed, self.half = False, half
        return all(
            (
                np.linalg.norm((own[-len(expected) :] if by_token else own[at]) - expected, axis=1)
                <= LARGEST_ERROR * np.linalg.norm(expected, axis=1)
            ).all()
            for own, expected in zip(found, right, strict=True)
        )

    def check_precision(self, stimuli: Stimuli) -> None:
        """Keep float16 only if, on these stimuli, it matches float32. Some models overflow in it."""
        if not self.half:
            return
        self.half, device = False, self.device
        exact = self.embed(stimuli)
        if self.device is device:
            self.half = True
            quick = torch.from_numpy(self.embed(stimuli))
            self.half &= bool(torch.cosine_similarity(quick, torch.from_numpy(exact)).min() >= LEAST_COSINE)
            # A full batch is still to be checked, since some faults come only with size.
            self.trusted = self.device.type == "cpu"

    def untrained(self, network: Any) -> Any:
        return type(network)(network.config)

    def forget(self, seed: int) -> None:
        """Replace the weights with those that training would start from."""
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(seed)
            fresh, self.placed = self.untrained(self.head or self.network).eval(), False
        self.head, self.network = (fresh, fresh.base_model) if self.head else (None, fresh)


def by_length(lengths: Sequence[int], positions: int, most: int, padded: bool) -> Iterator[IntArray]:
    """Batches of like lengths, longest first, with at most so many positions. Without padding, of equal lengths."""
    order, start = np.argsort(np.negative(lengths), kind="stable"), 0
    while start < len(order):
        longest = lengths[order[start]]
        own = order[start : start + min(most, max(1, positions // longest))]
        own = own[[lengths[at] >= (0.8 if padded else 1) * longest for at in own]]
        yield own
        start += len(own)
