"""Read a table as people save it, into rows of text. Whatever is passed over is said."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from dimflow.core.errors import InputError, listed, located
from dimflow.io.tables.cells import SEPARATORS, Record, cells_of, lines_of, records_of, separator_of
from dimflow.io.tables.header import (
    Header,
    count_numbers,
    extent,
    header_of_numbers,
    header_of_text,
    names_a_grouping,
    names_in,
    positions,
)

# A spreadsheet's errors, such as #DIV/0!, start no comment.
COMMENT = re.compile(r"#(?!(div/0!|n/a|name\?|null!|num!|ref!|value!)$)")
FIRST_ROWS = 200
# Of a very wide table, fewer rows are looked at.
FIRST_CHARACTERS = 2_000_000


class Layout(NamedTuple):
    """What the user has said of a table. None is left to be detected."""

    separator: str | None = None
    # The header's line, counting from 1; True for the first that is not empty, and False for none.
    header: int | bool | None = None
    decimal: str | None = None


DETECTED = Layout()


class TextTable(NamedTuple):
    names: list[str]
    # Each has a cell for every name, which may have spaces around it.
    rows: Iterator[Record]
    # Complete once the rows have been read.
    notes: list[str]


def open_table(path: Path, layout: Layout, required: Sequence[str] = (), numeric: bool = False) -> TextTable:
    lines, start, size = lines_of(path), list[str](), 0
    for line in islice(lines, FIRST_ROWS):
        start.append(line)
        if (size := size + len(line)) > FIRST_CHARACTERS and len(start) > 30:
            break
    showing = (
        separator
        for line in (start if required else ())
        for separator in SEPARATORS
        if _holds(cells_of(line, separator), required)
    )
    separator = layout.separator or next(showing, None) or separator_of(start)
    return table_of(records_of(chain(start, lines), separator), layout, required, numeric, len(start))


def _holds(cells: list[str], required: Sequence[str]) -> bool:
    return set(required) <= {cell.lower() for cell in cells}


def table_of(
    records: Iterator[Record], layout: Layout, required: Sequence[str], numeric: bool, first_rows: int
) -> TextTable:
    count = max(first_rows, (layout.header or 0) + 20)
    start = [(line, [cell.strip() for cell in cells]) for line, cells in islice(records, count)]
    header = _header(start, layout.header, required, numeric)
    notes = []
    if (
        header.at is not None
        and layout.header is None
        and count_numbers(header.names) > len(header.names) / 2
    ):
        notes.append(
            f"line {start[header.at][0]} ({listed(header.names, 3)}) was taken for the header. If it is a"
            " sample, set 'header' to false"
        )
    if above := [line for at, (line, _) in enumerate(start[: header.first]) if at != header.at]:
        notes.append(f"passed over, above the table: line {listed(above)}")
    body = start[header.first :]
    plain = [cells for _, cells in body if not cells[0].startswith("#")]
    # A commented-out row of numbers has one fewer than the others, where a label such as #1 leaves as many.
    labelled = not numeric or not plain or names_a_grouping(header.names[0])
    numbers = 0 if labelled else min(map(count_numbers, plain[:20]))
    return TextTable(header.names, _rows(chain(body, records), header, numbers, notes), notes)


def _header(start: list[Record], line: int | bool | None, required: Sequence[str], numeric: bool) -> Header:
    rows = [cells for _, cells in start]
    if line is None and not required:
        return header_of_numbers(rows) if numeric else header_of_text(rows)
    if not rows:
        raise InputError("it is empty. Check that this is the right file.")
    if line is False:
        first = next((at for at, row in enumerate(rows) if not row[0].startswith("#")), 0)
        header = Header(None, first, positions(max(map(extent, rows[first:]))))
    else:
        wanted = (
            at
            for at, (own, row) in enumerate(start)
            if own == line or (line is None and _holds(row, required))
        )
        if (at := 0 if line is True else next(wanted, None if line else 0)) is None:
            raise InputError(f"line {line} is empty, or past the end. Correct 'header'.")
        width = max(map(len, rows[at + 1 : at + 3]), default=0) if numeric else 0
        header = Header(at, at + 1, names_in(rows[at], width) if width else rows[at])
    if not _holds(header.names, required):
        raise InputError(
            f"it has no header line with the columns {', '.join(required)}. "
            "Add one, with tabs, commas or semicolons between the names."
        )
    return header


def _rows(records: Iterator[Record], header: Header, numbers: int, notes: list[str]) -> Iterator[Record]:
    width, named = len(header.names), extent(header.names)
    lowered, comments, repeats = [name.lower() for name in header.names], [], []
    for line, cells in records:
        first = cells[0].strip().lower()
        if COMMENT.match(first) and (
            len(cells) < named or extent(cells) > width or extent(cells) < 2 or count_numbers(cells) < numbers
        ):
            comments.append(line)
            continue
        if len(cells) != width:
            if extent(cells) > width:
                raise InputError(
                    f"line {line} has more cells than the {width} columns. Correct it, or quote any value"
                    " that holds the separator."
                )
            cells = (cells + [""] * width)[:width]
        if (
            first == lowered[0]
            and not first.isdigit()
            and [cell.strip().lower() for cell in cells] == lowered
        ):
            repeats.append(line)
        else:
            yield line, cells
    for why, lines in ("comments", comments), ("repeats of the header", repeats):
        notes += [f"passed over, as {why}: line {listed(lines)}"] * bool(lines)


def read_table(
    path: Path, required: Sequence[str], layout: Layout = DETECTED, notes: list[str] | None = None
) -> list[dict[str, str]]:
    """Rows as text under lower-case column names, each with its `line`."""
    with located(str(path)):
        table = open_table(path, layout, required)
        names = [name.lower() for name in table.names]
        if repeated := {name for name in names if name and names.count(name) > 1}:
            raise InputError(f"it has two columns named '{min(repeated)}'. Rename or remove one.")
        rows = [
            dict(zip(names, map(str.strip, cells), strict=True)) | {"line": str(line)}
            for line, cells in table.rows
        ]
    if notes is not None:
        notes += [f"{path}: {note}" for note in table.notes]
    return rows
