"""Every layer's representation of a set of stimuli, from one forward pass."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from fnmatch import fnmatchcase
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from tqdm import tqdm

from dimflow.core.arrays import FloatArray, IntArray, runs
from dimflow.core.errors import InputError, located, suggestion
from dimflow.core.pooling import pooled
from dimflow.embed.batches import rows_of, sizes_of
from dimflow.embed.model import Batch, Model
from dimflow.embed.modules import ModuleModel, first_tensor
from dimflow.embed.sketch import Sketch, widest_that_fits
from dimflow.kinds.images.files import ImageFiles
from dimflow.kinds.stimuli import Stimuli

# Of images, whose activations are large.
BATCH = 16
# For a loader that does not tell its length.
USUAL_COUNT = 10_000
CONTAINERS = torch.nn.Sequential, torch.nn.ModuleList, torch.nn.ModuleDict


class Layer(NamedTuple):
    # On disk, with its rows in the order of the batches.
    points: FloatArray
    # Before any sketch.
    width: int
    # Empty where the layer gave one vector for each stimulus, or is not part of the curve.
    pooling: str


def _blocks(network: Any) -> list[str]:
    """Its children, and those of any container among them."""
    names = []
    for name, child in network.named_children():
        names += (
            [f"{name}.{inner}" for inner, _ in child.named_children()]
            if isinstance(child, CONTAINERS)
            else [name]
        )
    return names


def _usual_layers(model: Model, logits: bool) -> list[str]:
    if isinstance(model, ModuleModel):
        return _blocks(model.network) or ["output"]
    ends = ["input", "hidden", "output"] if model.unit == "image" else ["hidden"]
    return ends + ["logits"] * logits


def _named(model: Model, wanted: Sequence[str]) -> list[str]:
    """Each is a module's name, a pattern for several, a hidden state's number, or one of the special names."""
    modules = [name for name, _ in model.network.named_modules() if name]
    special = ["input", "output", "logits"] + ["hidden"] * (not isinstance(model, ModuleModel))
    names = []
    for one in map(str, wanted):
        # A star stands for one part of a name, so that 'layer.*' are the blocks and not all that is in them.
        found = [name for name in modules if fnmatchcase(name, one) and name.count(".") == one.count(".")]
        if not found and not (one in special or (one.isdigit() and "hidden" in special)):
            raise InputError(f"the model has no layer '{one}'. {suggestion(one, modules[:200] + special)}")
        names += found or [one]
    return list(dict.fromkeys(names))


def _activations(
    model: Model, batch: Batch, names: list[str], pooling: str
) -> dict[str, tuple[torch.Tensor, str]]:
    """Each with the pooling that was applied. Modules come in the order in which they ran."""
    modules, found, outputs = dict(model.network.named_modules()), dict[str, tuple[torch.Tensor, str]](), []
    count = len(first_tensor(batch))

    def keep(name: str, activity: Any, how: str = pooling) -> None:
        with located(f"layer {name}"):
            if (activity := first_tensor(activity)).shape[:1] != (count,):
                raise InputError(
                    f"its shape is {tuple(activity.shape)} for a batch of {count}. Choose a layer with the"
                    " batch first."
                )
            mask = batch.get("mask") if activity.ndim == 3 else None
            # A transformer's patch embedding is still a feature map.
            how = "flatten" if activity.ndim > 3 and how == "cls" and len(names) > 1 else how
            # A copy, since a later layer may work in place.
            found[name] = pooled(activity.float(), how, mask).clone(), how if activity.ndim > 2 else ""

    with ExitStack() as hooks:
        for name in filter(modules.__contains__, names):
            hook = partial(lambda name, _module, _inputs, output: keep(name, output), name)
            hooks.enter_context(modules[name].register_forward_hook(hook))
        hooks.enter_context(model.network.register_forward_hook(lambda *call: outputs.append(call[2])))
        if "input" in names and "input" not in modules:
            keep("input", batch, "flatten")
        is_plain = isinstance(model, ModuleModel)
        whole = model.forward(batch) if is_plain else model.forward(batch, output_hidden_states=True)
    for at, state in enumerate(() if is_plain else whole.hidden_states):
        if {"hidden", str(at)} & set(names):
            keep(str(at), state)
    if "output" in names and "output" not in modules:
        found["output"] = model.embedding(outputs[-1], batch), ""
    if "logits" in names and "logits" not in modules:
        keep("logits", whole if is_plain else whole.logits)
    return found


def _batches(model: Model, stimuli: Stimuli) -> Iterator[tuple[IntArray | None, Any]]:
    """Each with its places among the stimuli, which a loader does not tell."""
    if not isinstance(stimuli, np.ndarray | ImageFiles | torch.Tensor):
        for batch in stimuli:
            yield None, batch[0] if isinstance(batch, list | tuple) else batch
        return
    for batch in model.batches(stimuli):
        for part in runs(len(batch), BATCH if model.unit == "image" else len(batch)):
            yield batch[part], stimuli[batch[part]]


def layer_points(
    model: Model,
    stimuli: Stimuli,
    layers: Sequence[str] | None,
    pooling: str,
    logits: bool,
    gigabytes: float,
    scratch: Path,
) -> tuple[dict[str, Layer], IntArray | None, IntArray]:
    """The layers; the order that puts their rows in that of the stimuli, if another; and each stimulus's rows."""
    names = _named(model, _usual_layers(model, logits) if layers is None else [*layers, *["logits"] * logits])
    known = isinstance(stimuli, np.ndarray | ImageFiles | torch.Tensor)
    sizes = sizes_of(model, stimuli, pooling) if known else np.ones(0, int)
    counted = stimuli if known else getattr(stimuli, "dataset", None)
    total = len(counted) if hasattr(counted, "__len__") else None  # type: ignore[arg-type]
    about, sketches, rows, written = dict[str, tuple[int, str]](), dict[str, Sketch](), [], 0

    def compute(batch: Batch) -> list[torch.Tensor]:
        found = _activations(model, batch, names, pooling)
        shapes = {name: (values.shape[1], how) for name, (values, how) in found.items()}
        if not about:
            for name in set(names) - found.keys() - {"hidden"} if layers is not None else ():
                raise InputError(f"layer {name} did not run in the forward pass. Choose another.")
            about.update(shapes)
            most = widest_that_fits(
                [width for width, _ in shapes.values()], sizes.sum() or total or USUAL_COUNT, gigabytes
            )
            sketches.update(
                {name: Sketch(width, most, at) for at, (name, (width, _)) in enumerate(shapes.items())}
            )
        if shapes != about:
            raise InputError(
                "the layers' sizes change from batch to batch. Give inputs of one size, or set 'pooling'."
            )
        return [sketches[name](values) for name, (values, _) in found.items()]

    with tqdm(total=total, unit=model.unit, mininterval=2, delay=2) as progress:
        for places, batch in _batches(model, stimuli):
            for at, values in enumerate(matrices := model.run(batch, compute)):
                with (scratch / str(at)).open("ab") as file:
                    values.tofile(file)
            if len(set(map(len, matrices))) > 1:
                raise InputError(
                    "the layers differ in their number of tokens. Choose others, or another 'pooling'."
                )
            rows.append(
                np.arange(written, written + len(values))
                if places is None or len(values) != sizes[places].sum()
                else rows_of(places, sizes)
            )
            written += len(values)
            progress.update(len(values) if places is None else len(places))
    if not written:
        raise InputError("there are no stimuli. Check the data.")
    order = np.concatenate(rows).argsort()
    found = {
        name: Layer(np.memmap(scratch / str(at), np.float32, "r").reshape(written, -1), *own)
        for at, (name, own) in enumerate(about.items())
    }
    return (
        found,
        None if (np.diff(order) == 1).all() else order,
        sizes if sizes.sum() == written else np.ones(written, int),
    )
