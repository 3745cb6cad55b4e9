"""Stages of sleep or of an experiment, from a hypnogram or from a recording's own annotations."""

import re
from pathlib import Path

from dimflow.core.errors import InputError, located
from dimflow.io.formats import DELIMITED
from dimflow.io.tables.read import read_table
from dimflow.kinds.recordings.marks import BAD, BREAK, Mark, marks_of, read_events

UNSCORED = re.compile(r".*\?$|movement|unscored|unknown|art[ei]fact|art$|-\d$|n/?a$", re.IGNORECASE)
STAGE_COLUMNS = ("stage", "sleep_stage", "description", "trial_type", "annotation", "label", "value")
DAY = 24 * 3600


def read_hypnogram(path: Path, seconds: float, recording: Path) -> list[Mark]:
    """Annotations, a table of onset and stage, or a list with one stage for each so many seconds."""
    if path.suffix.lower() not in (*DELIMITED, ".hyp"):
        return _annotations(path, recording)
    lines = [line.strip() for line in path.read_text("utf-8-sig", "replace").splitlines() if line.strip()]
    if not any(re.search(r"\bonset\b", line, re.IGNORECASE) for line in lines[:20]):
        stages = [
            line
            for line in lines
            if not line.startswith("#") and line.lower() not in (*STAGE_COLUMNS, "hypnogram")
        ]
        if any(re.search(r"[,;\t]", stage) for stage in stages):
            raise InputError(
                f"{path} has several columns, and none named onset. Give onset and stage, or only the stages."
            )
        return [Mark(at * seconds, (at + 1) * seconds, stage) for at, stage in enumerate(stages)]
    if lines[0].startswith("# MNE-Annotations"):
        return _annotations(path, recording)
    columns = next(iter(read_table(path, ["onset"])), {})
    marks = sorted(read_events(path, STAGE_COLUMNS))
    if "duration" in columns or not marks:
        return marks
    ends = [mark.onset for mark in marks[1:]] + [marks[-1].onset + seconds]
    return [mark._replace(end=end) for mark, end in zip(marks, ends, strict=True)]


def _annotations(path: Path, recording: Path) -> list[Mark]:
    import mne

    from dimflow.kinds.recordings.formats import through_mne

    with located(str(path)), through_mne([]):
        marks, later = marks_of(mne.read_annotations(path)), 0
        if {path.suffix.lower(), recording.suffix.lower()} <= {".edf", ".bdf"}:
            later = (_start(path) - _start(recording) + DAY // 2) % DAY - DAY // 2
    return [Mark(onset + later, end + later, text) for onset, end, text in marks]


def _start(path: Path) -> int:
    """An EDF's time of day, in seconds."""
    with path.open("rb") as file:
        hours, minutes, seconds = map(int, re.findall(rb"\d+", file.read(184)[176:]))
    return 3600 * hours + 60 * minutes + seconds


def own_marks(files: tuple[str, ...]) -> list[Mark]:
    import mne

    from dimflow.kinds.recordings.formats import open_recording, through_mne

    with located(files[0]), through_mne([]):
        if (main := Path(files[0])).suffix.lower() in (".edf", ".bdf"):
            from dimflow.kinds.recordings.signal import decoded

            marks = [
                mark._replace(text=decoded(mark.text))
                for mark in marks_of(mne.read_annotations(main, encoding="latin-1"))
            ]
        else:
            marks = marks_of(open_recording(main, []).annotations)
    return marks + [mark for file in files if file.endswith("events.tsv") for mark in read_events(Path(file))]


def stages_among(marks: list[Mark]) -> tuple[list[str], list[str]]:
    """The names of those that last, and of those among them that are no stage."""
    names = [
        text.strip()
        for onset, end, text in marks
        if end > onset and not (BAD.match(text) or BREAK.match(text))
    ]
    unique = list({name.lower(): name for name in names}.values())
    return [name for name in unique if not UNSCORED.match(name)], list(filter(UNSCORED.match, unique))
