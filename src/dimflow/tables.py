"""Delimited text, read as people save it and written so that a spreadsheet runs none of it."""

import csv
import io
from collections.abc import Iterable, Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

from dimflow.errors import InputError

SEPARATORS = "\t;,|"
HEADER_WITHIN = 30
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def read_text(path: Path, lines: int | None = None) -> str:
    try:
        with path.open(encoding="utf-8-sig") as file:
            return "".join(islice(file, lines))
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text. Save it as UTF-8 (in Excel: CSV UTF-8).") from None


def split_rows(text: str, separator: str) -> Iterable[list[str]]:
    for row in csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=separator != "\t"):
        yield [cell.strip() for cell in row]


def read_table(path: Path, required: Sequence[str]) -> list[dict[str, str]]:
    """Rows as text under lower-case column names, each with its `line`.

    The header is the first line that holds the required names, and the separator is the one that shows them.
    """
    lines = read_text(path).split("\n")
    for above, line in enumerate(lines[:HEADER_WITHIN]):
        for separator in SEPARATORS:
            header = [cell.lower() for cell in next(iter(split_rows(line, separator)), [])]
            if set(required) <= set(header):
                return _rows_under(
                    path, header, split_rows("\n".join(lines[above + 1 :]), separator), above + 2
                )
    raise InputError(
        f"{path} has no header line with the columns {', '.join(required)}. "
        "Add one, with tabs, commas or semicolons between the names."
    )


def _rows_under(path: Path, header: list[str], body: Iterable[list[str]], first: int) -> list[dict[str, str]]:
    if repeated := {name for name in header if name and header.count(name) > 1}:
        raise InputError(f"{path} has two columns named '{min(repeated)}'. Rename or remove one.")
    rows = []
    for line, cells in enumerate(body, first):
        if any(cells[len(header) :]):
            raise InputError(
                f"{path}, line {line}, has more cells than the header. Quote any value that holds the"
                " separator."
            )
        if any(cells) and not cells[0].startswith("#") and [cell.lower() for cell in cells] != header:
            rows.append(
                dict.fromkeys(header, "") | dict(zip(header, cells, strict=False)) | {"line": str(line)}
            )
    return rows


def as_text(value: Any) -> Any:
    """Put an apostrophe before text that a spreadsheet would take for a formula."""
    return f"'{value}" if isinstance(value, str) and value.startswith(FORMULA_STARTS) else value


def write_table(path: Path, rows: Iterable[Mapping[str, Any]], columns: Sequence[str]) -> None:
    partial = path.with_suffix(".partial")
    with partial.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, delimiter="\t", lineterminator="\n")
        writer.writerow(columns)
        writer.writerows([as_text(row[column]) for column in columns] for row in rows)
    partial.replace(path)
