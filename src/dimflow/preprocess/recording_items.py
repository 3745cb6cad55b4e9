"""One recording, from its files and settings to its points: for the workflow and the command alike."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from dimflow.arrays import FloatArray, spans_of_rows
from dimflow.preprocess.channels import Choice
from dimflow.preprocess.recording_bursts import screened_points
from dimflow.preprocess.recording_files import Request, read_recording
from dimflow.preprocess.recordings import Protocol, to_points


def prepare_recording(
    files: list[Path], settings: Mapping[str, Any], threads: int | None
) -> tuple[FloatArray, FloatArray | None, dict[str, Any]]:
    """The points by the paper's protocol; the same without their bursts, if there are any; and the facts."""
    scores = Path(settings["scores"]) if settings.get("scores") else None
    sidecar, events = (
        next((file for file in files[1:] if file.name.endswith(ending) and file != scores), None)
        for ending in ("channels.tsv", "events.tsv")
    )
    protocol = Protocol(*(settings.get(key) for key in Protocol._fields))  # type: ignore[arg-type]
    top = max((band[1] for band in (protocol.band, protocol.narrow_band) if band), default=0)
    choice, condition = Choice(**settings["channels"] or {}), settings.get("annotation") or None
    signal = read_recording(files[0], Request(sidecar, settings["duration"], condition, events, choice, top))
    points, facts = to_points(signal, protocol, scores)
    if not settings["screen"]:
        return points, None, facts
    screened, bursts = screened_points(signal, protocol, points, facts["segments"], threads)
    return points, screened, facts | {"bursts": spans_of_rows(bursts)}
