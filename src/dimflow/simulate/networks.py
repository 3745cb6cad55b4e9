"""Low-rank recurrent networks: tau dx/dt = -x + m n' tanh(x) / N + I u + noise, read out as w' tanh(x) / N."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import torch

from dimflow.core.arrays import FloatArray
from dimflow.core.errors import InputError, suggestion
from dimflow.core.points import Population

STEP = 0.25
CUE_STEPS, STIMULUS_STEPS, ANSWER_STEPS = 5, 20, 5
NOISE = 0.05
BATCH, UPDATES = 64, 600
GOOD_ENOUGH = 0.95
HIGHEST_RANK = 4
INPUTS = {"perceptual": 1, "context": 4}


def draw_trials(task: str, count: int, random: torch.Generator) -> tuple[torch.Tensor, torch.Tensor]:
    """Inputs as trials x time x channels, and the right choices.

    Perceptual: report the sign of a noisy stimulus. Context: of two such stimuli, report the one that a cue selects.
    """
    features = 1 if task == "perceptual" else 2
    strengths = (
        torch.tensor([-4.0, -2, -1, 1, 2, 4])[torch.randint(6, (count, 1, features), generator=random)] / 4
    )
    inputs = torch.zeros(count, CUE_STEPS + STIMULUS_STEPS + ANSWER_STEPS, INPUTS[task])
    inputs[:, CUE_STEPS:-ANSWER_STEPS, :features] = strengths + 0.25 * torch.randn(
        count, STIMULUS_STEPS, features, generator=random
    )
    cued = torch.randint(features, (count,), generator=random)
    if task == "context":
        inputs[torch.arange(count), :, 2 + cued] = 1
    return inputs, strengths[torch.arange(count), 0, cued].sign()


def _run(
    weights: dict[str, torch.Tensor], inputs: torch.Tensor, noise: float, random: torch.Generator
) -> torch.Tensor:
    m, n, into = (weights[name].to(inputs.dtype) for name in ("m", "n", "input"))
    drive = inputs @ into
    drive = STEP * drive + noise * torch.randn(drive.shape, generator=random) if noise else STEP * drive
    x, states = torch.zeros(len(inputs), len(m), dtype=inputs.dtype), []
    for step in drive.unbind(1):
        x = torch.addmm(step, torch.tanh(x) @ n, m.T, alpha=STEP / len(m)) + (1 - STEP) * x
        states.append(x)
    return torch.stack(states, 1)


def _answers(weights: dict[str, torch.Tensor], states: torch.Tensor) -> torch.Tensor:
    return torch.tanh(states[:, -ANSWER_STEPS:]) @ weights["readout"] / states.shape[2]


@dataclass(frozen=True, eq=False)
class Network:
    task: str
    weights: dict[str, torch.Tensor]
    # On fresh, noisy trials.
    accuracy: float

    @property
    def rank(self) -> int:
        return self.weights["m"].shape[1]

    @property
    def inputs(self) -> int:
        return INPUTS[self.task]

    def states(self, trials: int = 200, noise: float = 0, seed: int = 0) -> FloatArray:
        """x, started at zero, as trials x time x units. Firing rates are its tanh."""
        random = torch.Generator().manual_seed(seed)
        return _run(self.weights, draw_trials(self.task, trials, random)[0].double(), noise, random).numpy()


def train_network(task: str, rank: int | None = None, *, units: int = 128, seed: int = 0) -> Network:
    """Train on the 'perceptual' or 'context' task. Without a rank, the lowest that answers 95% of trials rightly."""
    if task not in INPUTS:
        raise InputError(f"unknown task '{task}'. {suggestion(task, INPUTS)}")
    threads = torch.get_num_threads()
    # These matrices are so small that threads only wait on one another.
    torch.set_num_threads(1)
    try:
        for tried in [rank] if rank else range(1, HIGHEST_RANK + 1):
            if (network := _train(task, tried, units, seed)).accuracy >= GOOD_ENOUGH:
                break
    finally:
        torch.set_num_threads(threads)
    return network


def _train(task: str, rank: int, units: int, seed: int) -> Network:
    random = torch.Generator().manual_seed(seed)
    shapes = {"m": (units, rank), "n": (units, rank), "input": (INPUTS[task], units), "readout": (units,)}
    weights = {name: torch.randn(shape, generator=random).requires_grad_() for name, shape in shapes.items()}
    optimizer = torch.optim.Adam(weights.values(), 0.03)
    for _ in range(UPDATES):
        inputs, choices = draw_trials(task, BATCH, random)
        loss = (_answers(weights, _run(weights, inputs, NOISE, random)) - choices[:, None]).square().mean()
        optimizer.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(weights.values(), 1)
        optimizer.step()
    weights = {name: tensor.detach() for name, tensor in weights.items()}
    inputs, choices = draw_trials(task, 2000, random)
    right = _answers(weights, _run(weights, inputs, NOISE, random)).mean(1).sign() == choices
    return Network(task, weights, right.float().mean().item())


def network_population(network: Network, seed: int) -> tuple[Population, dict[str, Any]]:
    """Noisy firing rates, and the linear rank of the noise-free state."""
    clean = network.states(seed=seed)
    sizes = np.linalg.svd(clean.reshape(-1, clean.shape[2]), compute_uv=False)
    facts = {key: getattr(network, key) for key in ("task", "rank", "inputs", "accuracy")}
    facts |= {
        "linear_rank": int((sizes > 1e-9 * sizes[0]).sum()),
        "singular_values": (sizes[:12] / sizes[0]).tolist(),
    }
    rates = np.tanh(network.states(noise=NOISE, seed=seed)).astype(np.float32)
    return Population(list(rates), list(map(str, range(rates.shape[2]))), True), facts
