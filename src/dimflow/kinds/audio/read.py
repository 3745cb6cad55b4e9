"""Cut sound into z-scored windows, each of which is a sample."""

from pathlib import Path

import numpy as np
import soundfile
from scipy.signal import resample_poly

from dimflow.core.arrays import FloatArray, IntArray, require_within_limit
from dimflow.core.errors import InputError, listed
from dimflow.core.points import Facts, Points
from dimflow.core.seeds import generator, subset
from dimflow.core.spans import spans_of, stalled
from dimflow.kinds.audio import Reading
from dimflow.kinds.stimuli import as_objects
from dimflow.simulate.manifolds import zscore_rows

SILENCE_SECONDS = 0.002
LARGEST_OGG_PAGE = 65_307
UNKNOWN_LENGTH = 2**63 - 1


def _ends_its_stream(path: Path) -> bool:
    """Whether an Ogg file's last page is whole, and is flagged as the last."""
    with path.open("rb") as file:
        file.seek(max(0, path.stat().st_size - LARGEST_OGG_PAGE))
        page = b"".join(file.read().rpartition(b"OggS\0")[1:])
    return len(page) > 26 and bool(page[5] & 4) and len(page) >= 27 + page[26] + sum(page[27 : 27 + page[26]])


def _read(path: Path) -> tuple[FloatArray, int]:
    try:
        about = soundfile.info(path)
        # libsndfile reads a cut WAV or AIFF without complaint, and only logs that its data chunk is short.
        cut = any(
            line.strip().startswith(("data", "SSND")) and "should be" in line and "4294967295" not in line
            for line in about.extra_info.split("\n")
        )
        if cut or (about.format == "OGG" and not _ends_its_stream(path)):
            raise InputError(f"{path} is truncated. Download or copy it again.")
        if about.frames == UNKNOWN_LENGTH:
            raise InputError(
                f"{path} was streamed, and states no length, which its reader needs. Export it again."
            )
        require_within_limit(about.frames * about.channels, str(path), "Cut it into shorter clips.")
        sound, rate = soundfile.read(path, dtype="float32", always_2d=True)
    except soundfile.LibsndfileError as error:
        raise InputError(
            f"{path} is damaged, or is not WAV, FLAC or OGG ({error.error_string}). Copy it again."
        ) from None
    if len(sound) == 0 or (about.format == "FLAC" and len(sound) < about.frames):
        raise InputError(f"{path} is truncated. Download or copy it again.")
    return sound, rate


def clip_of(path: str, start: float, stop: float, rate: int) -> FloatArray:
    """In mono, at `rate`."""
    recorded = soundfile.info(path).samplerate
    sound, _ = soundfile.read(
        path, start=round(start * recorded), stop=round(stop * recorded), dtype="float32", always_2d=True
    )
    return resample_poly(sound.mean(axis=1), rate, recorded).astype(np.float32)


def as_clips(files: list[Path], seconds: float | None = None) -> tuple[np.ndarray, list[str]]:
    """Each file whole, or in pieces of so many seconds; and a note on what is left over."""
    clips, left = [], 0.0
    for path in files:
        sound, rate = _read(path)
        count, rest = divmod(lasts := len(sound) / rate, seconds or lasts)
        clips += [
            (str(path), at * (seconds or lasts), (at + 1) * (seconds or lasts)) for at in range(int(count))
        ]
        left += rest
    if not clips:
        raise InputError(f"no file lasts {seconds} s. Lower 'clip'.")
    return as_objects(clips), [f"{left:.3g} s at the files' ends fill no clip, and were not embedded"] * (
        left > 0.001
    )


def images(files: list[Path], reading: Reading) -> tuple[np.ndarray, Facts]:
    """What a model is given: at most `samples` clips."""
    clips, notes = as_clips(files, reading.clip)
    clips = clips[subset(len(clips), reading.samples or len(clips), generator(*reading.seed))]
    names = [path + f" at {start:g} s" * bool(reading.clip) for path, start, _ in clips]
    return clips, {"row_names": names, "notes": notes}


def sounding_stretches(path: Path, rate: int) -> tuple[list[FloatArray], float]:
    """A clip in mono at `rate`, without its digital silence; and the seconds of that."""
    sound, recorded_rate = _read(path)
    if not np.isfinite(sound).all():
        raise InputError(f"{path} has NaN or infinite values. Export it again.")
    mono = sound.mean(axis=1)
    silent = stalled(np.diff(mono) == 0, round(SILENCE_SECONDS * recorded_rate))
    stretches = [resample_poly(mono[start:stop], rate, recorded_rate) for start, stop in spans_of(~silent)]
    return stretches, silent.sum() / recorded_rate


def read(files: list[Path], reading: Reading, threads: int | None = None) -> Points:
    """`samples` windows at random starts, or else as many as fit side by side."""
    rate, window, step, samples, seed, _ = reading
    span = (window - 1) * step + 1
    clips = [sounding_stretches(path, rate) for path in files]
    stretches = [stretch for found, _ in clips for stretch in found if len(stretch) >= span]
    room = np.array([len(stretch) - span + 1 for stretch in stretches], np.int64)
    if room.sum() < (samples or 1):
        raise InputError(
            f"the sound holds only {room.sum()} windows of {span} samples outside its silence. "
            "Use longer clips, or lower 'samples', 'window' or 'step'."
        )
    firsts = np.cumsum(room) - room
    starts: IntArray
    if samples is None:
        starts = np.concatenate(
            [first + np.arange(0, size, span) for first, size in zip(firsts, room, strict=True)]
        )
    else:
        starts = np.sort(generator(*seed).choice(room.sum(), samples, replace=False))
    owners = np.searchsorted(firsts, starts, "right") - 1
    offsets = starts - firsts[owners]
    windows = np.array(
        [stretches[owner][at : at + span : step] for owner, at in zip(owners, offsets, strict=True)]
    )
    unused = [
        path.name
        for path, (found, _) in zip(files, clips, strict=True)
        if all(len(one) < span for one in found)
    ]
    varying = np.ptp(windows, axis=1) > 0
    # Windows of different stretches get times too far apart to count as overlapping.
    times = starts + owners * 2 * span
    facts: Facts = {
        "taken": f"taking {varying.sum()} windows of {window} values as samples",
        "segments": [[time, 1] for time in times[varying].tolist()],
        "window_span": span,
        "excluded_seconds": {
            "digital silence": sum(silence for _, silence in clips),
            "shorter than a window": (
                sum(len(one) for found, _ in clips for one in found if len(one) < span) / rate
            ),
        },
        "notes": [f"no window fits in the sound of {listed(unused)}"] * bool(unused),
    }
    return Points(zscore_rows(windows[varying].astype(np.float64)).astype(np.float32), facts)
