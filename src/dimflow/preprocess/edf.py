"""What an EDF or BDF header says that MNE passes over: the promised length, and gaps between records."""

import re
from pathlib import Path

from dimflow.errors import InputError


def gap_times(path: Path) -> list[tuple[float, float]]:
    """For each gap in an EDF+D file: when it comes in the joined signal, and how long it lasts, in seconds."""
    with path.open("rb") as file:
        head = file.read(256)
        count, seconds, signals = int(head[236:244]), float(head[244:252]), int(head[252:256])
        fields = file.read(256 * signals)
        width = 3 if head[0] == 0xFF else 2
        sizes = [width * int(fields[at : at + 8]) for at in range(216 * signals, 224 * signals, 8)]
        present = (path.stat().st_size - file.tell()) // sum(sizes)
        # A count of -1 means that the recorder never wrote one.
        if present < count:
            raise InputError(
                f"the file is truncated: its header promises {count * seconds:g} s, but it holds "
                f"{present * seconds:g} s. Download or copy it again."
            )
        if head[195:197] != b"+D":
            return []
        labels = [fields[at : at + 16] for at in range(0, 16 * signals, 16)]
        first = file.tell() + sum(
            sizes[: next(at for at, label in enumerate(labels) if b"Annotations" in label)]
        )
        onsets = []
        for record in range(present):
            file.seek(first + record * sum(sizes))
            onsets.append(float(re.split(rb"[\x14\x15]", file.read(32))[0]))
    steps = [
        (record * seconds, onsets[record] - onsets[record - 1] - seconds) for record in range(1, present)
    ]
    return [(time, gap) for time, gap in steps if abs(gap) > 1e-4]
