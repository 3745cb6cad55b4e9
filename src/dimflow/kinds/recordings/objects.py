"""MNE's Raw and Epochs, as Python passes them. They are neither filtered nor z-scored."""

from typing import Any

import numpy as np

from dimflow.core.arrays import as_points
from dimflow.core.errors import InputError
from dimflow.core.fields import validated
from dimflow.core.points import Facts, Points, segments_of
from dimflow.io.formats import BRAIN_TYPES
from dimflow.io.remarks import remarks
from dimflow.kinds.recordings.channels import Choice
from dimflow.kinds.recordings.sensors import standardise
from dimflow.kinds.recordings.settings import Channels
from dimflow.kinds.recordings.signal import Request, from_mne

ASKED = ("marked bad", "as asked", "not of the types asked for")


def points_of_mne(data: Any, channels: dict[str, Any] | None) -> Points:
    signal = from_mne(data, Request(choice=Choice(**validated(Channels, channels or {}).model_dump())))
    for entry in signal.unmatched:
        raise InputError(f"{entry} matches no channel. Correct it.")
    points = np.concatenate([signal.data[:, start:stop].T for start, stop in signal.spans])
    standardise(points := np.ascontiguousarray(points), signal.types, zscore=False)
    # What the object's own types and marks leave out is no news.
    types = dict(zip(data.ch_names, data.get_channel_types(), strict=True))
    news = {
        name: why
        for name, why in signal.dropped_channels.items()
        if types[name] in BRAIN_TYPES and why not in ASKED
    }
    facts: Facts = {
        "segments": segments_of(stop - start for start, stop in signal.spans),
        "trials": signal.trials,
        "channels": signal.channels,
        "rate": signal.rate,
        "first_time": signal.first_time,
        "positions": dict(signal.positions),
        "onsets": [start / signal.rate for start, _ in signal.spans],
        "notes": remarks(
            {"dropped_channels": news, "excluded_seconds": {"constant": signal.excluded_seconds["constant"]}}
        ),
    }
    return Points(as_points(points), facts)
