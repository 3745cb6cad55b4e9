"""Turn what a caller passes (an array, table, tensor or MNE object) into a Sample."""

import sys
import warnings
from dataclasses import replace
from typing import Any, Literal, TypedDict, Unpack

import numpy as np

from dimflow.arrays import GAP, FloatArray, IntArray, as_points, unit_rows
from dimflow.errors import InputError, count
from dimflow.search import temporal as time_series
from dimflow.search.sample import Sample, varying_rows


class Sampling(TypedDict, total=False):
    """The keywords that every function on a matrix takes. docs/python.md describes them."""

    temporal: Literal["none", "auto"] | None
    stride: int | None
    queries: int | None
    metric: Literal["euclidean", "cosine", "precomputed"]
    seed: int
    threads: int | None
    device: Any


def _is(data: Any, module: str, kind: str) -> bool:
    """Without importing the library: if it was never imported, the data is none of its types."""
    return module in sys.modules and isinstance(data, getattr(sys.modules[module], kind))


def unpack(data: Any) -> tuple[FloatArray, IntArray, Any, dict[str, Any]]:
    """Points, their times, their order (see Sample), and what else the object knows."""
    facts: dict[str, Any] = {}
    if _is(data, "mne.io", "BaseRaw"):
        from dimflow.preprocess.recording_files import from_raw

        signal = from_raw(data)
        pieces = [signal.data[:, start:stop].T for start, stop in signal.spans]
        return *joined(pieces), "series", {"channels": signal.channels, "rate": signal.rate}
    if _is(data, "mne.epochs", "BaseEpochs"):
        from dimflow.preprocess.channels import unusable_channels

        dropped = unusable_channels(data.ch_names, data.get_channel_types(), data.info["bads"], None)
        facts = {
            "channels": [name for name in data.ch_names if name not in dropped],
            "rate": data.info["sfreq"],
        }
        # Reading drops rejected epochs from the object, so it is done on a copy.
        return *joined(list(data.copy().get_data(facts["channels"]).transpose(0, 2, 1))), "trials", facts
    if _is(data, "torch", "Tensor"):
        data = data.detach().cpu()
        data = (data.float() if data.is_floating_point() and data.element_size() < 4 else data).numpy()
    elif _is(data, "pandas", "DataFrame"):
        from dimflow.preprocess.columns import split_columns

        table = split_columns(data)
        data, facts = table.points, {"channels": table.features, "row_facts": table.row_facts}
        if table.row_facts:
            warnings.warn(f"{table.set_aside}. Pass X.to_numpy() to use every column.", stacklevel=4)
    elif _is(data, "scipy.sparse", "spmatrix") or _is(data, "scipy.sparse", "sparray"):
        data = data.toarray()
    points = as_points(data)
    return points, np.arange(len(points)), "independent", facts


def joined(pieces: list[FloatArray]) -> tuple[FloatArray, IntArray]:
    times = [number * GAP + np.arange(len(piece)) for number, piece in enumerate(pieces)]
    return as_points(np.concatenate(pieces)), np.concatenate(times)


def as_sample(data: Any, trials: bool = False, **options: Unpack[Sampling]) -> Sample:
    """`trials` says that an array is trials x time x units."""
    if isinstance(data, Sample):
        return data
    for name in options.keys() - Sampling.__annotations__.keys():
        raise TypeError(f"unexpected keyword argument '{name}'")
    if trials and np.ndim(data) != 3:
        raise InputError(f"expected trials x time x units, but got shape {np.shape(data)}. Reshape it.")
    if trials:
        return sample_of(*joined(list(np.asarray(data))), "trials", {}, options)
    return sample_of(*unpack(data), options)


def sample_of(
    points: FloatArray, times: IntArray, order: Any, facts: dict[str, Any], options: Sampling
) -> Sample:
    temporal = options.get("temporal") or ("none" if order == "independent" else "auto")
    metric = options.get("metric", "euclidean")
    stride = options.get("stride")
    queries = options.get("queries")
    if temporal not in ("none", "auto"):
        raise InputError(f"temporal must be 'none' or 'auto', not {temporal!r}.")
    if metric not in ("euclidean", "cosine", "precomputed"):
        raise InputError(f"metric must be 'euclidean', 'cosine' or 'precomputed', not {metric!r}.")
    points = unit_rows(points) if metric == "cosine" else points
    rows = varying_rows(points, metric == "precomputed")
    sample = Sample(
        points,
        rows,
        times,
        order=order,
        queries=None if queries is None else count("queries", queries),
        precomputed=metric == "precomputed",
        seed=(count("seed", options.get("seed", 0), 0),),
        threads=options.get("threads"),
        device=options.get("device", "auto"),
        facts=facts | {"duplicates": len(points) - len(rows)},
    )
    if temporal == "auto":
        sample.require_coordinates()
        sample = replace(
            sample,
            window=time_series.theiler_window(points, times),
            order="trials" if order == "trials" else "series",
        )
        stride = (
            time_series.least_stride(points, rows, times, sample.window, sample.threads)
            if stride is None
            else stride
        )
    if stride is not None:
        sample = replace(sample.thinned(count("stride", stride)), facts=sample.facts | {"stride": stride})
    return sample
