"""Turn what a caller passes (an array, table, tensor or MNE object) into a Sample."""

import inspect
import sys
import traceback
import warnings
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal, TypedDict, Unpack

import numpy as np

from dimflow.arrays import GAP, FloatArray, IntArray, as_points, require_within_limit, unit_rows
from dimflow.errors import InputError, count, refuse_options
from dimflow.formats import BRAIN_TYPES
from dimflow.remarks import remarks
from dimflow.screening.bursts import without_bursts
from dimflow.screening.spacing import NEIGHBORS
from dimflow.screening.strays import screened
from dimflow.search.sample import Sample, varying_rows

ASKED = ("marked bad", "as asked", "not of the types asked for")


class Sampling(TypedDict, total=False):
    """The keywords that every function on a matrix takes. docs/python.md describes them."""

    temporal: Literal["none", "auto"] | None
    stride: int | None
    queries: int | None
    metric: Literal["euclidean", "cosine", "precomputed"]
    screen: bool
    channels: dict[str, Any] | None
    seed: int
    threads: int | None
    device: Any


def _is(data: Any, module: str, kind: str) -> bool:
    """Without importing the library: if it was never imported, the data is none of its types."""
    return module in sys.modules and isinstance(data, getattr(sys.modules[module], kind))


def warn(notes: Iterable[str]) -> None:
    """At the caller's own line, however deep within dimflow this is."""
    package, frames = str(Path(__file__).parent), traceback.walk_stack(inspect.currentframe())
    depth = next(
        (at for at, (frame, _) in enumerate(frames) if not frame.f_code.co_filename.startswith(package)), 0
    )
    for note in notes:
        warnings.warn(f"{note}.", stacklevel=depth + 1)


def _from_mne(data: Any, channels: dict[str, Any] | None) -> tuple[FloatArray, IntArray, Any, dict[str, Any]]:
    from dimflow.preprocess.channels import Choice
    from dimflow.preprocess.recording_files import Request, from_mne
    from dimflow.preprocess.sensors import standardise
    from dimflow.study.datasets import Channels
    from dimflow.study.fields import validated

    signal = from_mne(data, Request(choice=Choice(**validated(Channels, channels or {}).model_dump())))
    for entry in signal.unmatched:
        raise InputError(f"{entry} matches no channel. Correct it.")
    points, times = joined([signal.data[:, start:stop].T for start, stop in signal.spans])
    standardise(points := np.array(points), signal.types, zscore=False)
    # What the object's own types and marks leave out is no news.
    typed = {
        name
        for name, kind in zip(data.ch_names, data.get_channel_types(), strict=True)
        if kind not in BRAIN_TYPES
    }
    news = {
        name: why for name, why in signal.dropped_channels.items() if name not in typed and why not in ASKED
    }
    facts = {
        "channels": signal.channels,
        "rate": signal.rate,
        "onsets": [start / signal.rate for start, _ in signal.spans],
        "is_recording": True,
        "notes": remarks(
            {"dropped_channels": news, "excluded_seconds": {"constant": signal.excluded_seconds["constant"]}}
        ),
    }
    return as_points(points), times, "trials" if signal.trials else "series", facts


def unpack(
    data: Any, channels: dict[str, Any] | None = None
) -> tuple[FloatArray, IntArray, Any, dict[str, Any]]:
    """Points, their times, their order (see Sample), and what else the object knows."""
    if _is(data, "mne.io", "BaseRaw") or _is(data, "mne.epochs", "BaseEpochs"):
        return _from_mne(data, channels)
    refuse_options("anything but an MNE object", channels=channels)
    facts: dict[str, Any] = {}
    if _is(data, "pandas", "DataFrame"):
        from dimflow.preprocess.columns import split_columns

        table = split_columns(data)
        notes = [f"{note.partition('. If')[0]}. Pass the columns to use as an array" for note in table.notes]
        data, facts = table.points, {"channels": table.features, "row_facts": table.row_facts, "notes": notes}
    points = as_points(_as_array(data))
    return points, np.arange(len(points)), "independent", facts


def _as_array(data: Any) -> Any:
    if _is(data, "torch", "Tensor"):
        require_within_limit(data.numel(), "the tensor", "Use a subset of its rows.")
        data = data.detach().cpu().to_dense()
        return (data.float() if data.is_floating_point() and data.element_size() < 4 else data).numpy()
    if _is(data, "scipy.sparse", "spmatrix") or _is(data, "scipy.sparse", "sparray"):
        require_within_limit(
            np.prod(data.shape, dtype=float), "made dense, the matrix", "Use a subset of it."
        )
        return data.toarray()
    return data


def joined(pieces: list[FloatArray]) -> tuple[FloatArray, IntArray]:
    times = [number * GAP + np.arange(len(piece)) for number, piece in enumerate(pieces)]
    concatenate = np.ma.concatenate if any(map(np.ma.is_masked, pieces)) else np.concatenate
    return as_points(concatenate(pieces)), np.concatenate(times)


def as_sample(data: Any, trials: bool = False, reach: int = NEIGHBORS, **options: Unpack[Sampling]) -> Sample:
    """`trials` says that an array is trials x time x units. `reach` is the k that will be asked for, if known."""
    if isinstance(data, Sample):
        return data
    for name in options.keys() - Sampling.__annotations__.keys():
        raise TypeError(f"unexpected keyword argument '{name}'")
    if trials and not _is(data, "mne.epochs", "BaseEpochs"):
        refuse_options("anything but an MNE object", channels=options.get("channels"))
        if np.ndim(data := _as_array(data)) != 3:
            raise InputError(f"expected trials x time x units, but got shape {np.shape(data)}. Reshape it.")
        sample = sample_of(*joined([np.asanyarray(trial) for trial in data]), "trials", {}, options, reach)
    else:
        sample = sample_of(*unpack(data, options.get("channels")), options, reach)
    warn(sample.notes)
    return sample


def sample_of(
    points: FloatArray,
    times: IntArray,
    order: Any,
    facts: dict[str, Any],
    options: Sampling,
    reach: int = NEIGHBORS,
) -> Sample:
    temporal = options.get("temporal") or ("none" if order == "independent" else "auto")
    metric, screen = options.get("metric", "euclidean"), options.get("screen", True)
    stride, queries = options.get("stride"), options.get("queries")
    if temporal not in ("none", "auto"):
        raise InputError(f"temporal must be 'none' or 'auto', not {temporal!r}.")
    if metric not in ("euclidean", "cosine", "precomputed"):
        raise InputError(f"metric must be 'euclidean', 'cosine' or 'precomputed', not {metric!r}.")
    if screen not in (True, False):
        raise InputError(f"screen must be True or False, not {screen!r}.")
    points = unit_rows(points) if metric == "cosine" else points
    rows = varying_rows(points, metric == "precomputed")
    sample = Sample(
        points,
        rows,
        times,
        order="series" if (order, temporal) == ("independent", "auto") else order,
        queries=None if queries is None else count("queries", queries),
        precomputed=metric == "precomputed",
        seed=(count("seed", options.get("seed", 0), 0),),
        threads=options.get("threads"),
        device=options.get("device", "auto"),
        facts=facts | {"duplicates": len(points) - len(rows)},
        notes=tuple(facts.get("notes", ())),
    )
    stride = stride if stride is None else count("stride", stride)
    if temporal == "auto":
        sample.require_coordinates()
        sample = without_bursts(sample) if screen else sample
        window, stride = sample.timescale(stride)
        sample = replace(sample, window=window)
    if stride is not None:
        sample = replace(sample.thinned(stride), facts=sample.facts | {"stride": stride})
    as_published = temporal == "none" and facts.get("is_recording")
    return screened(sample, reach, "none" if not screen else "warn" if as_published else "drop")
