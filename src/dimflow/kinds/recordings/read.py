"""One recording, from its files to its points."""

from pathlib import Path

from dimflow.core.arrays import spans_of_rows
from dimflow.core.points import Points
from dimflow.kinds.recordings import Reading
from dimflow.kinds.recordings.bursts import screened_points
from dimflow.kinds.recordings.channels import Choice
from dimflow.kinds.recordings.protocol import to_points
from dimflow.kinds.recordings.signal import Request, read_recording


def read(files: list[Path], reading: Reading, threads: int | None = None) -> Points:
    scores = Path(reading.scores) if reading.scores else None
    sidecar, events = (
        next((file for file in files[1:] if file.name.endswith(ending) and file != scores), None)
        for ending in ("channels.tsv", "events.tsv")
    )
    top = max((band[1] for band in (reading.band, reading.narrow_band) if band), default=0)
    choice, condition = Choice(**reading.channels or {}), reading.annotation or None
    signal = read_recording(files[0], Request(sidecar, reading.duration, condition, events, choice, top))
    points, facts = to_points(signal, reading, scores)
    if not reading.screen:
        return Points(points, facts)
    screened, bursts = screened_points(signal, reading, points, facts["segments"], threads)
    return Points(points, facts | {"bursts": spans_of_rows(bursts)}, screened)
