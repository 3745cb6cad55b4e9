"""Read texts from the lines of a file, or from a column of a table."""

from pathlib import Path

import numpy as np
import pandas as pd

from dimflow.core.errors import InputError, counted, listed, located, refuse_options, suggestion
from dimflow.core.points import Facts
from dimflow.core.seeds import generator, subset
from dimflow.io.array_files import readable
from dimflow.io.formats import JSON_LINES
from dimflow.io.matrices import read_frame
from dimflow.io.tables.cells import lines_of, suffix_of
from dimflow.io.tables.columns import as_facts
from dimflow.io.tables.read import Layout
from dimflow.kinds.stimuli import as_objects
from dimflow.kinds.text import Reading

USUAL_COLUMNS = ("text", "sentence", "content", "document", "prompt")
MOST_CHARACTERS = 1_000_000


def checked_texts(texts: list[str], names: list[str] | None = None) -> np.ndarray:
    for at, text in enumerate(texts):
        name = names[at] if names else f"text {at}"
        if not isinstance(text, str) or not text.strip():
            raise InputError(f"{name} is empty, or is no text. Fill it in, or remove it.")
        if len(text) > MOST_CHARACTERS:
            raise InputError(
                f"{name} has {len(text):,} characters, over the limit of {MOST_CHARACTERS:,}. Split it."
            )
    return as_objects(texts)


def _lines(path: Path) -> tuple[pd.DataFrame, list[str]]:
    lines = pd.Series(list(lines_of(path)), dtype=str).str.strip()
    frame = lines[lines != ""].to_frame("text").rename(lambda at: at + 1).rename_axis("line")
    return frame, [f"passed over {counted(len(lines) - len(frame), 'empty line')}"] * (
        len(frame) < len(lines)
    )


def _frame(path: Path, reading: Reading) -> tuple[pd.DataFrame, list[str]]:
    layout = Layout(reading.separator, reading.header)
    if suffix_of(path) in JSON_LINES:
        refuse_options("JSON Lines", **layout._asdict())
        with readable("JSON Lines"):
            return pd.read_json(path, lines=True, dtype=False, convert_dates=False, encoding="utf-8-sig"), []
    if path.suffix.lower() in (".txt", ".md", "") and not (reading.column or any(layout)):
        return _lines(path)
    return read_frame(path, layout=layout, numeric=False)


def _column(frame: pd.DataFrame, name: str, key: str) -> str:
    names = {str(column).strip().lower(): column for column in frame}
    if name.lower() not in names:
        raise InputError(f"it has no column '{name}'. Correct '{key}'. {suggestion(name, names)}")
    return names[name.lower()]


def images(files: list[Path], reading: Reading) -> tuple[np.ndarray, Facts]:
    with located(str(files[0])):
        frame, notes = _frame(files[0], reading)
        usual = [name for name in frame if str(name).strip().lower() in USUAL_COLUMNS or frame.shape[1] == 1]
        if not reading.column and len(usual) != 1:
            raise InputError(
                f"it has the columns {listed(frame)}. Name the one that holds the texts in 'column'."
            )
        column = _column(frame, reading.column, "column") if reading.column else usual[0]
        names = [f"{frame.index.name or 'row'} {at}" for at in frame.index]
        texts = checked_texts(frame[column].tolist(), names)
        if len(texts) < (reading.samples or 1):
            raise InputError(
                f"it holds only {counted(len(texts), 'text')}. Lower 'samples', or check the file."
            )
        others = {str(name): name for name in frame if name != column}
        others |= {"label": _column(frame, reading.labels, "labels")} if reading.labels else {}
    rows = np.arange(len(texts))
    if reading.samples:
        # Repeated texts are avoided where they can be, so that datasets compare at the same n.
        pool = rows[~frame[column].duplicated().to_numpy()]
        pool = pool if len(pool) >= reading.samples else rows
        rows = pool[subset(len(pool), reading.samples, generator(*reading.seed[:2]))]
    facts = {
        name: as_facts(frame[own].iloc[rows])
        for name, own in others.items()
        if not frame[own].map(np.ndim).any()
    }
    return texts[rows], {
        "row_facts": facts | {"row": rows.tolist()},
        "row_names": [names[at] for at in rows],
        "notes": notes,
    }
