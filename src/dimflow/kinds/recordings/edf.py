"""What an EDF or BDF header says that MNE passes over: the promised length, gaps, and each channel's rate and unit."""

import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from dimflow.core.errors import InputError


class EdfHeader(NamedTuple):
    # For each channel but those of annotations.
    rates: list[float]
    units: list[str]
    # For each gap of an EDF+D file: when it comes in the joined signal, and how long it lasts, in seconds.
    gaps: list[tuple[float, float]]
    # The header's own bytes.
    stored: bytes


def read_header(path: Path) -> EdfHeader:
    with path.open("rb") as file:
        try:
            stored = file.read(256)
            head = stored.replace(b"\0", b" ")
            count, seconds, signals = int(head[236:244]), float(head[244:252]), int(head[252:256])
            stored += file.read(256 * signals)
            fields = stored[256:].replace(b"\0", b" ")

            def field(offset: int, width: int) -> list[str]:
                starts = range(offset * signals, (offset + width) * signals, width)
                return [fields[at : at + width].decode("latin-1").strip() for at in starts]

            samples = list(map(int, field(216, 8)))
            sizes = [(3 if head[0] == 0xFF else 2) * own for own in samples]
            present = (path.stat().st_size - file.tell()) // sum(sizes)
        except (ValueError, ZeroDivisionError):
            raise InputError(
                "its header is not that of an EDF or BDF file, so it is truncated or damaged, or of another format."
                " Copy it again, or list it under 'exclude'."
            ) from None
        marks = [at for at, label in enumerate(field(0, 16)) if label[1:] == "DF Annotations"]
        if len(marks) == signals:
            raise InputError(
                "it holds only annotations, as a hypnogram does. Give the file with the signals."
            )
        # A count of -1 means that the recorder never wrote one.
        if present < count:
            raise InputError(
                f"the file is truncated: its header promises {count * seconds:g} s, but it holds "
                f"{present * seconds:g} s. Download or copy it again."
            )
        onsets, first = [], file.tell() + sum(sizes[: marks[0] if marks else 0])
        for record in range(present if marks and head[195:197] == b"+D" else 0):
            file.seek(first + record * sum(sizes))
            onsets.append(float(re.split(rb"[\x14\x15]", file.read(32))[0]))
    steps = [
        (record * seconds, onsets[record] - onsets[record - 1] - seconds) for record in range(1, len(onsets))
    ]
    return EdfHeader(
        [own / (seconds or 1) for at, own in enumerate(samples) if at not in marks],
        [unit for at, unit in enumerate(field(96, 8)) if at not in marks],
        [(time, gap) for time, gap in steps if abs(gap) > 1e-4],
        stored,
    )


@contextmanager
def as_mne_needs(path: Path, header: EdfHeader) -> Iterator[Path]:
    """MNE takes only spaces for padding, and finds annotations only under a suffix in lower case."""
    with TemporaryDirectory() as folder:
        tidy = Path(folder) / f"recording{path.suffix.lower()}"
        if b"\0" in header.stored[256:]:
            shutil.copyfile(path, tidy)
            with tidy.open("r+b") as file:
                file.write(header.stored.replace(b"\0", b" "))
        else:
            tidy.symlink_to(path.resolve())
        yield tidy
