"""One recording, from its files to its points."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from dimflow.core.arrays import FloatArray, spans_of_rows
from dimflow.core.errors import located
from dimflow.core.points import Points
from dimflow.kinds.delays import with_delays
from dimflow.kinds.rank import covariance_of, null_space
from dimflow.kinds.recordings import Reading
from dimflow.kinds.recordings.bursts import screened_points
from dimflow.kinds.recordings.channels import Choice, plain_name
from dimflow.kinds.recordings.epochs import in_epochs
from dimflow.kinds.recordings.protocol import filtered, to_points, yielding
from dimflow.kinds.recordings.signal import Request, Signal, read_recording
from dimflow.kinds.recordings.stages import read_hypnogram


def _request(files: Sequence[Path], reading: Reading) -> Request:
    sidecar, events = (
        next(
            (
                file
                for file in files[1:]
                if file.name.endswith(ending) and str(file) not in (reading.scores, reading.hypnogram)
            ),
            None,
        )
        for ending in ("channels.tsv", "events.tsv")
    )
    top = max((band[1] for band in (reading.band, reading.narrow_band) if band), default=0)
    return Request(sidecar, reading.duration, None, events, Choice(**reading.channels or {}), top)


def _lost_by_peers(signal: Signal, reading: Reading) -> FloatArray | None:
    """What the subject's other recordings lack, as weights on this one's channels."""
    names, columns = [plain_name(name) for name in signal.channels], []
    for files in ([Path(file) for file in peer] for peer in reading.peers):
        with located(files[0].name):
            peer = read_recording(files[0], _request(files, reading))
            points = filtered(peer, yielding(peer, reading._replace(noise_floor=None))).points
        shared = {
            names.index(own): at
            for at, name in enumerate(peer.channels)
            if (own := plain_name(name)) in names
        }
        if len(shared) > 1:
            lost = null_space(covariance_of(points[:, list(shared.values())]))
            columns.append(np.eye(len(names))[:, list(shared)] @ lost)
    return np.hstack(columns) if any(own.size for own in columns) else None


def read(files: list[Path], reading: Reading, threads: int | None = None) -> Points:
    files = files[: len(files) - sum(map(len, reading.peers))]
    request = _request(files, reading)._replace(
        condition=reading.annotation or None,
        stages=(
            read_hypnogram(Path(reading.hypnogram), reading.stage_seconds, files[0])
            if reading.hypnogram
            else ()
        ),
        with_events=bool(reading.event),
        scores=reading.score_channels,
    )
    signal = read_recording(files[0], request)
    signal, protocol = signal._replace(lost=_lost_by_peers(signal, reading)), yielding(signal, reading)
    if protocol != reading:
        signal.notes.append("its epochs are too short for the default high-pass filter, which was left out")
    points, facts = to_points(signal, protocol, Path(reading.scores) if reading.scores else None)
    screened = None
    if reading.screen:
        screened, bursts = screened_points(signal, protocol, points, facts["segments"], threads)
        facts["bursts"], facts["nuisances"]["bursts"] = spans_of_rows(bursts), len(bursts) / len(points)
    found = Points(points, facts, screened)
    return with_delays(in_epochs(found, signal, reading) if reading.event else found, reading.delay)
