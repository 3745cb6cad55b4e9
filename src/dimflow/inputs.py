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

from dimflow.core.arrays import APART, as_points, require_within_limit
from dimflow.core.errors import InputError, count, refuse_options
from dimflow.core.points import Points, segments_of
from dimflow.sampling.correction import corrected
from dimflow.sampling.sample import Sample
from dimflow.sampling.screening.spacing import NEIGHBORS
from dimflow.sampling.screening.strays import screened


class Sampling(TypedDict, total=False):
    """The keywords that every function on a matrix takes. docs/python.md describes them."""

    temporal: Literal["none", "auto"] | None
    stride: int | None
    queries: int | None
    metric: Literal["euclidean", "cosine", "precomputed"]
    screen: bool
    apart: bool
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


def unpack(data: Any, channels: dict[str, Any] | None = None, trials: bool = False) -> Points:
    if _is(data, "mne.epochs", "BaseEpochs") or (_is(data, "mne.io", "BaseRaw") and not trials):
        from dimflow.kinds.recordings.objects import points_of_mne

        return points_of_mne(data, channels)
    refuse_options("anything but an MNE object", channels=channels)
    if trials:
        pieces = [np.asanyarray(_as_array(trial)) for trial in _as_array(data)]
        if len(shapes := {piece.shape[1:] for piece in pieces}) != 1 or pieces[0].ndim != 2:
            got = f"trials of the widths {sorted(shapes)}" if len(shapes) != 1 else f"shape {np.shape(data)}"
            raise InputError(f"expected trials x time x units, but got {got}. Reshape it.")
        joined = (np.ma if any(map(np.ma.is_masked, pieces)) else np).concatenate(pieces)
        return Points(as_points(joined), {"segments": segments_of(map(len, pieces)), "trials": True})
    if _is(data, "pandas", "DataFrame"):
        from dimflow.io.tables.columns import split_columns

        table = split_columns(data)
        notes = [f"{note.partition('. If')[0]}. Pass the columns to use as an array" for note in table.notes]
        return Points(
            table.points, {"channels": table.features, "row_facts": table.row_facts, "notes": notes}
        )
    return Points(as_points(_as_array(data)), {})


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


def as_sample(data: Any, trials: bool = False, reach: int = NEIGHBORS, **options: Unpack[Sampling]) -> Sample:
    """`trials` says that an array is trials x time x units. `reach` is the k that will be asked for, if known."""
    if isinstance(data, Sample):
        return data
    for name in options.keys() - Sampling.__annotations__.keys():
        raise TypeError(f"unexpected keyword argument '{name}'")
    points = unpack(data, options.get("channels"), trials)
    series = "segments" in points.facts and not options.get("apart")
    sample = sample_of(points, options, reach, series, "rate" in points.facts)
    warn([*points.facts.get("notes", ()), *sample.notes])
    return sample


def sample_of(
    points: Points, options: Sampling, reach: int, series: bool = False, recording: bool = False
) -> Sample:
    """A `series` is corrected for time by default. An uncorrected `recording` keeps every point."""
    temporal = options.get("temporal") or ("auto" if series else "none")
    metric, screen = options.get("metric", "euclidean"), options.get("screen", True)
    stride, queries = options.get("stride"), options.get("queries")
    if temporal not in ("none", "auto"):
        raise InputError(f"temporal must be 'none' or 'auto', not {temporal!r}.")
    if metric not in ("euclidean", "cosine", "precomputed"):
        raise InputError(f"metric must be 'euclidean', 'cosine' or 'precomputed', not {metric!r}.")
    if screen not in (True, False):
        raise InputError(f"screen must be True or False, not {screen!r}.")
    sample = Sample.of(
        as_points(points.screened) if points.screened is not None and temporal == "auto" else points.values,
        points.facts,
        metric,
        series or temporal == "auto",
        queries=None if queries is None else count("queries", queries),
        seed=(count("seed", options.get("seed", 0), 0),),
        threads=options.get("threads"),
        device=options.get("device", "auto"),
    )
    stride = stride if stride is None else count("stride", stride)
    if temporal == "auto":
        sample, stride = corrected(sample, stride, screen)
    if options.get("apart"):
        if sample.order != "trials":
            raise InputError(
                "'apart' keeps the points of one trial or text apart, and there are none. Remove it."
            )
        sample = replace(sample, window=APART)
    screening = "none" if not screen else "warn" if recording and temporal == "none" else "drop"
    return screened(sample if stride is None else sample.thinned(stride), reach, screening)
