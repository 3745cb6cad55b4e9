"""Tables that list files."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from dimflow.core.errors import InputError, listed, refuse_options
from dimflow.io.formats import DELIMITED
from dimflow.io.tables.read import DETECTED, Layout, read_table
from dimflow.kinds.items import Item, Remarks, bare, named_uniquely
from dimflow.kinds.settings import Series

REQUIRED, LABELS = ("path", "subject"), ("subject", "session", "condition")
NO_VALUE = ("", "n/a", "na", "nan")
# A table with more columns than this holds features, even if it says which file each row came from.
MOST_COLUMNS = 30


def listing_rows(
    path: Path, required: Sequence[str], layout: Layout, remarks: Remarks
) -> list[dict[str, str]]:
    """The rows of a table that lists files, each with its `path` from the working directory."""
    rows = []
    for row in read_table(path, required, layout, remarks.notes):
        file = path.parent / Path(row["path"].replace("\\", "/")).expanduser()
        first = next(iter(row.values()))
        if first.startswith("# ") or (row["path"].startswith("#") and not file.exists()):
            remarks.notes.append(f"{path}: passed over, as a comment: line {row['line']}")
            continue
        for column in [*required, *{"condition"} & row.keys()]:
            if not row[column]:
                raise InputError(
                    f"{path}, line {row['line']}, has no {column}. Fill it in, or remove the line."
                )
        rows.append(row | {"path": str(file)})
    if not rows:
        raise InputError(f"{path} lists no files. Add a line for each under the header.")
    return rows


def refuse_layout(dataset: Series) -> None:
    refuse_options(
        f"{dataset.path or dataset.source}, which is no table",
        separator=dataset.separator,
        header=dataset.header,
    )


def lists_subjects(path: Path, suffixes: tuple[str, ...], any_columns: bool = False) -> bool:
    """Whether a file is a table of `path`, `subject` and `condition` whose paths lead to files of one kind."""
    if path.suffix.lower() not in DELIMITED or not path.is_file():
        return False
    wanted = {*REQUIRED} if any_columns else {*REQUIRED, "condition"}
    with path.open("rb") as file:
        start = file.read(8192).decode("utf-8", "replace").lower()
    header = next((line for line in start.splitlines() if wanted <= set(re.findall(r"\w+", line))), None)
    if header is None or len(re.findall(r"[,;\t|]", header)) >= MOST_COLUMNS:
        return False
    files = [Path(row["path"]) for row in listing_rows(path, REQUIRED, DETECTED, Remarks())]
    return any(file.is_dir() or (file.name.lower().endswith(suffixes) and file.exists()) for file in files)


def items_of_subjects(
    path: Path,
    remarks: Remarks,
    item_of: Callable[[dict[str, str]], Item],
    layout: Layout = DETECTED,
    further_columns: Sequence[str] = (),
) -> list[Item]:
    """An item for each row, with the row's labels."""
    items, lines = [], dict[tuple[Path, str], str]()
    known = {*REQUIRED, *LABELS, "line", "", *further_columns}
    for row in listing_rows(path, REQUIRED, layout, remarks):
        file, item = Path(row["path"]), item_of(row)
        if (key := (file.resolve(), item.annotation.lower())) in lines:
            raise InputError(f"{path} lists {file.name} on lines {lines[key]} and {row['line']}. Remove one.")
        lines[key] = row["line"]
        subject, session, condition = (remarks.spelling(name, row.get(name, "")) for name in LABELS)
        session = "" if session.lower() in NO_VALUE else session
        items.append(
            replace(
                item,
                name=f"{file.stem}_{item.annotation}",
                subject=subject,
                session=session,
                condition=condition,
                factors=tuple((name, value) for name, value in row.items() if name not in known),
            )
        )
    return with_participants(path.parent, named_uniquely(items), remarks)


def with_participants(folder: Path, items: list[Item], remarks: Remarks) -> list[Item]:
    """With the columns of a participants.tsv as further factors. A derivative takes those of its raw data."""
    places = [folder, *[folder.parent.parent] * (folder.parent.name == "derivatives")]
    if not (path := next(filter(Path.is_file, (place / "participants.tsv" for place in places)), None)):
        return items
    try:
        rows = read_table(path, ["participant_id"])
    except InputError as error:
        remarks.notes.append(f"passed over {error}")
        return items
    known: dict[str, dict[str, str]] = {}
    for row in rows:
        own = {name: value for name, value in row.items() if name not in ("participant_id", "line", "")}
        if known.setdefault(bare(row["participant_id"]), own) != own:
            raise InputError(
                f"{path} lists {row['participant_id']} twice, with different values. Remove one line."
            )
    recorded = {bare(item.subject) for item in items} | {"emptyroom"}
    if absent := [row["participant_id"] for row in rows if bare(row["participant_id"]) not in recorded]:
        remarks.notes.append(f"participants.tsv lists {listed(absent)}, with no recording")
    return [
        replace(item, factors=tuple((known.get(bare(item.subject), {}) | dict(item.factors)).items()))
        for item in items
    ]
