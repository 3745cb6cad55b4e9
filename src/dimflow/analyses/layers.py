"""Dimension layer by layer, with the untrained network as a control."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple
from zipfile import ZipFile

import numpy as np
import pandas as pd

from dimflow.analyses.axis import beside_null, on_one_axis, some_units
from dimflow.analyses.classes import equal_classes
from dimflow.analyses.compare import label_overlap, measures
from dimflow.analyses.intervals import half_widths
from dimflow.analyses.measure import Cell, cells, measure
from dimflow.analyses.shown import Figured
from dimflow.analyses.shuffle import shuffled
from dimflow.core.arrays import as_points
from dimflow.core.errors import InputError, located, require_metric
from dimflow.core.points import Points
from dimflow.embed.batches import by_token
from dimflow.embed.given import model_and_stimuli
from dimflow.embed.layers import Layer, layer_points
from dimflow.embed.model import Model
from dimflow.embed.modules import BorrowedModel
from dimflow.embed.settings import Embedding
from dimflow.embed.sketch import with_same_distances
from dimflow.estimators.catalog import require_queried
from dimflow.inputs import sample_of, warn
from dimflow.kernels.devices import name_of
from dimflow.kinds.images.files import ImageFiles
from dimflow.kinds.stimuli import Stimuli, first_copies
from dimflow.sampling.sample import Sample

ALL_CLASSES = "all"
# `top_share` is the share of a layer's variance in this share of its values.
TOP = 0.005


class Profiling(NamedTuple):
    """The arguments of `layer_dimensions` that do not choose the model."""

    estimator: str = "mle"
    k: int = 20
    layers: Sequence[str] | None = None
    pooling: str | None = None
    logits: bool = False
    untrained: bool | None = None
    compare: bool = False
    gigabytes: float = 8
    metric: str = "euclidean"
    queries: int | None = None
    screen: bool = True
    apart: bool = False
    interval: bool = False
    seed: int = 0
    # The settings of the analysis `axis`, if the layers are to be put on it.
    axis: dict[str, Any] | None = None


def layer_dimensions(
    images: Any,
    model: Any,
    estimator: str = "mle",
    k: int = 20,
    *,
    layers: str | Sequence[str] | None = None,
    labels: Any = None,
    image_size: int | None = None,
    max_tokens: int | None = None,
    revision: str | None = None,
    pooling: str | None = None,
    logits: bool = False,
    untrained: bool | None = None,
    compare: bool = False,
    save: str | Path | None = None,
    gigabytes: float = 8,
    metric: str = "euclidean",
    queries: int | None = None,
    screen: bool = True,
    apart: bool = False,
    interval: bool = False,
    device: str = "auto",
    data_dir: str | Path = "data",
    scratch: str | Path | None = None,
    seed: int = 0,
) -> pd.DataFrame:
    """The estimate at each layer of a model, from one forward pass. docs/networks.md describes the options.

    `model` is a hub name or folder, for images, texts or sound files; or a torch.nn.Module, for a tensor or DataLoader.
    With `labels`, each class is measured too, at equal n. `save` names a .npz file for the activations.
    """
    settings = Embedding("", revision, image_size, pooling=pooling, max_tokens=max_tokens)
    names = [layers] if isinstance(layers, str) else layers
    options = Profiling(
        estimator,
        k,
        names,
        pooling,
        logits,
        untrained,
        compare,
        gigabytes,
        metric,
        queries,
        screen,
        apart,
        interval,
        seed,
    )
    network, stimuli, notes = model_and_stimuli(
        images, model, settings, device, data_dir, logits or "logits" in (names or ())
    )
    table = profile(network, stimuli, labels, options, device, scratch, save)
    warn(notes + network.notes)
    return Figured.of(table, "layers")


def profile(
    model: Model,
    stimuli: Stimuli,
    labels: Any,
    options: Profiling,
    device: str,
    scratch: str | Path | None,
    save: str | Path | None,
) -> pd.DataFrame:
    wanted, pooling = cells(options.estimator, options.k), options.pooling or model.pooling
    require_queried([wanted[0][0]], options.queries)
    require_metric(options.metric)
    if save and Path(save).exists():
        raise InputError(f"{save} exists already, and is left as it is. Give another name.")
    if isinstance(stimuli, np.ndarray | ImageFiles):
        # Rounding would make near-twins of repeats.
        distinct = np.unique(first_copies(stimuli))
        stimuli, labels = (
            stimuli[distinct],
            (labels if labels is None else _one_each(labels, len(stimuli))[distinct]),
        )
    control = not isinstance(model, BorrowedModel) if options.untrained is None else options.untrained
    rows, axis = [], list[dict[str, Any]]()
    for weights in ["trained", "untrained"][: 1 + control]:
        if weights == "untrained":
            model.forget(options.seed)
        with TemporaryDirectory(dir=scratch) as temporary:
            layers, order, sizes = layer_points(
                model, stimuli, options.layers, pooling, options.logits, options.gigabytes, Path(temporary)
            )
            own = None if labels is None else np.repeat(_one_each(labels, len(sizes)), sizes)
            if save and weights == "trained":
                _save(Path(save), layers, order, own)
            samples = _samples(layers, order, sizes, options, device)
            for depth, (name, about, sample, last) in enumerate(samples):
                with located(f"layer {name}, {weights}"):
                    place = {"weights": weights, "layer": name, "depth": depth}
                    rows += [place | row | about for row in _rows(sample, last, own, wanted, options)]
                    if sample and options.axis is not None and weights == "trained":
                        axis += (
                            _on_axis(sample, layers[name], order, options)
                            .assign(layer=name, depth=depth)
                            .to_dict("records")
                        )
    table = pd.DataFrame(rows)
    table.attrs = {
        "sketched": bool(table["sketched"].any()),
        "device": name_of(model.device),
        "pooling": pooling,
    }
    table.attrs |= {} if options.axis is None else {"axis": axis}
    return table


def _on_axis(sample: Sample, layer: Layer, order: Any, options: Profiling) -> pd.DataFrame:
    """A wide layer's sample holds coordinates, so its units are drawn or shuffled in the layer itself."""
    settings, width = dict(options.axis or {}), layer.points.shape[1]
    if sample.points.shape[1] == width:
        return on_one_axis(sample, **settings)
    random, units = sample.random("axis"), settings.pop("units", None)
    values = some_units(layer.points, units, random) if units else layer.points
    points, _ = with_same_distances(values, options.metric == "cosine", None if units else random)
    other = sample.with_points(as_points(points if order is None else points[order]))
    if units:
        return beside_null(other, other.with_points(shuffled(other, random)), units, **settings)
    return beside_null(sample, other, width, **settings)


def _one_each(labels: Any, count: int) -> np.ndarray:
    if len(labels) != count:
        raise InputError(f"there are {len(labels)} labels for {count} stimuli. Give one for each.")
    return np.asarray(labels)


def _save(path: Path, layers: dict[str, Layer], order: Any, labels: Any) -> None:
    arrays = {name: layer.points for name, layer in layers.items()} | (
        {} if labels is None else {"labels": labels.astype(str)}
    )
    with ZipFile(path, "x") as archive:
        for name, values in arrays.items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as file:
                np.lib.format.write_array(
                    file, np.asarray(values if order is None or name == "labels" else values[order])
                )


def _samples(
    layers: dict[str, Layer], order: Any, sizes: Any, options: Profiling, device: str
) -> Iterator[tuple[str, dict[str, Any], Sample | None, Any]]:
    """Each layer's facts and sample, and the last layer's points. A layer that is the same for all has no sample."""
    sampling: Any = {key: getattr(options, key) for key in ("queries", "screen", "apart", "seed")} | {
        "device": device
    }

    def points_of(layer: Layer) -> tuple[np.ndarray, np.ndarray]:
        points, variances = with_same_distances(layer.points, options.metric == "cosine")
        return as_points(points if order is None else points[order]), np.sort(variances)

    last = points_of(list(layers.values())[-1])[0] if options.compare else None
    for name, layer in layers.items():
        with located(f"layer {name}"):
            points, variances = points_of(layer)
            varies = variances.sum() > 1e-10 * np.square(layer.points[0], dtype=float).sum() * (
                options.metric != "cosine"
            ) + 1e-10 * (options.metric == "cosine")
            top = (
                variances[-max(1, round(TOP * len(variances))) :].sum() / variances.sum()
                if varies
                else np.nan
            )
            about = {
                "pooling": layer.pooling,
                "width": layer.width,
                "sketched": layer.points.shape[1] < layer.width,
                "top_share": top,
            }
            sample = sample_of(Points(points, by_token({}, sizes)), sampling, options.k) if varies else None
        yield name, about, sample, last


def _rows(
    sample: Sample | None, last: Any, labels: Any, wanted: list[Cell], options: Profiling
) -> Iterator[dict[str, Any]]:
    if sample is None:
        yield {
            "class": ALL_CLASSES,
            "n": 1,
            "id": np.nan,
            "left_out": 0,
            "note": "the same for every stimulus",
        }
        return
    # Words at the first layer, and a ReLU's zeros, repeat or tie too often for an estimate.
    row: dict[str, Any] = {
        "class": ALL_CLASSES,
        "n": len(sample.rows),
        "id": np.nan,
        "left_out": len(sample.gone),
        "note": "",
    }
    try:
        row["id"] = measure(sample, wanted)[0]
    except InputError as error:
        if not sample.duplicates:
            raise
        yield row | {"note": str(error)}
        return
    if options.interval:
        reach = np.nan
        # Too few points to halve still give a profile.
        with suppress(InputError):
            [reach], _ = half_widths(sample, wanted)
        row |= {"ci_low": np.maximum(row["id"] - reach, 0), "ci_high": row["id"] + reach}
    if last is not None:
        row |= measures(sample.coordinates, last[sample.rows], min(30, len(sample.rows) - 1))
        row |= (
            {}
            if labels is None
            else {
                "label_overlap": label_overlap(
                    sample.coordinates, labels[sample.rows], min(30, len(sample.rows) - 1)
                )
            }
        )
    yield row
    for name, part in ({} if labels is None else equal_classes(sample, labels, options.k)).items():
        yield {
            "class": name,
            "n": len(part.rows),
            "id": measure(part, wanted)[0],
            "left_out": len(sample.gone),
            "note": "",
        }
