"""Read a table of numbers from delimited text or a workbook, as people save them."""

import re
import warnings
from collections import Counter
from itertools import islice
from pathlib import Path

import pandas as pd

from dimflow.errors import InputError
from dimflow.preprocess.columns import names_a_label
from dimflow.tables import read_text, split_rows

SNIFFED_LINES = 200
SEPARATORS = ("\t", ";", ",", "|", " ")
NUMBER = re.compile(r"[+\-\u2212]?(\d[\d.,]*|[.,]\d+)([eE][+-]?\d+)?|nan|-?inf", re.IGNORECASE)
COULD_BE_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}(,\d{3})+")
SUMMARY_ROW = re.compile(r"(grand |sub)?totals?|sum|mean|average", re.IGNORECASE)
Rows = list[list[str]]


def read_delimited(path: Path, decimal: str | None = None, needs_numbers: bool = True) -> pd.DataFrame:
    """Indexed by line number. Columns are numbers where they can be, and text otherwise."""
    lines = read_text(path, SNIFFED_LINES).splitlines()
    separator = _separator(lines)
    rows = list(islice(split_rows("\n".join(line.strip(" ") for line in lines), separator), SNIFFED_LINES))
    first, names = _header(rows) if needs_numbers else _first_full_row(rows)
    decimal = decimal or _decimal_mark(rows[first:], separator)
    # A spare column catches any row that is too long, which pandas would otherwise cut or shift.
    options = {
        "skiprows": first,
        "names": range(len(names) + 1),
        "index_col": False,
        "skip_blank_lines": False,
    }
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", pd.errors.ParserWarning)
            frame = pd.read_csv(
                path,
                sep=r"\s+" if separator == " " else separator,
                encoding="utf-8-sig",
                decimal=decimal,
                skipinitialspace=True,
                low_memory=False,
                dtype={
                    at: str for at, name in enumerate(names) if re.search("subject|participant", name.lower())
                },
                **options,
            )
    except (pd.errors.ParserError, UnicodeDecodeError) as error:
        raise InputError(
            f"it is not a regular table of UTF-8 text ({str(error).strip()}). Save it again."
        ) from None
    return _tidy(frame.set_axis(frame.index + first + 1), names, decimal)


def read_workbook(path: Path, sheet: str) -> pd.DataFrame:
    cells = pd.read_excel(path, sheet, header=None, dtype=object, engine="openpyxl")
    first, names = _header(
        [
            ["" if pd.isna(cell) else str(cell).strip() for cell in row]
            for row in cells.head(SNIFFED_LINES).to_numpy()
        ]
    )
    frame = cells.iloc[first:].reindex(columns=range(max(len(names) + 1, cells.shape[1]))).infer_objects()
    return _tidy(frame.set_axis(frame.index + 1), names, ".")


def _separator(lines: list[str]) -> str:
    """The first that cuts most of the lines, so that decimal commas do not pass for separators."""
    body = [line for line in lines if line.strip(" \t;,|") and not line.startswith("#")][-50:]
    for separator in SEPARATORS:
        if (
            sum(len(row) > 1 for row in split_rows("\n".join(map(str.strip, body)), separator))
            > len(body) / 2
        ):
            return separator
    return ","


def _header(rows: Rows) -> tuple[int, list[str]]:
    """Where the numbers start, and the columns' names: their positions, if there is no header."""
    extents = [max((at + 1 for at, cell in enumerate(row) if cell), default=0) for row in rows]
    numbers = [
        sum(bool(NUMBER.fullmatch(cell)) for cell in row) if row and not row[0].startswith("#") else 0
        for row in rows
    ]
    if not any(numbers):
        raise InputError("it holds no rows of numbers. Check that this is the right file.")
    width = Counter(extent for extent, count in zip(extents, numbers, strict=True) if count).most_common(1)[
        0
    ][0]
    usual = Counter(filter(None, numbers)).most_common(1)[0][0]
    first = next(at for at, count in enumerate(numbers) if count > usual / 2 and extents[at] > width / 2)
    # pandas writes 0, 1, 2, ... for a header, after an empty cell if there is an index.
    cells = rows[first][: extents[first]]
    numeric = [cell for cell in cells if NUMBER.fullmatch(cell)]
    counting = len(numeric) > 1 and numeric in (
        [str(at + start) for at in range(len(numeric))] for start in (0, 1)
    )
    text_above_numbers = len(numeric) < usual and names_a_label(cells[0])
    above = [
        at for at in range(first) if extents[at] > width / 2 and sum(map(bool, rows[at])) > width / 2 - 1
    ]
    if not above and (
        counting
        or text_above_numbers
        or (
            cells[0] == ""
            and len(numeric) == width - 1
            and rows[first + 1 :][:1]
            and any(rows[first + 1][:1])
        )
    ):
        return first + 1, _names(cells, width)
    if not above:
        return first, [str(at) for at in range(width)]
    # The fullest row above the numbers is the header; a row of units may follow it.
    header = max(above, key=lambda at: (extents[at] == width, sum(map(bool, rows[at])), -at))
    return first, _names(rows[header][: extents[header]], width)


def _first_full_row(rows: Rows) -> tuple[int, list[str]]:
    """The header of a table that may be all text."""
    filled = [sum(map(bool, row)) for row in rows]
    if not any(filled):
        raise InputError("it is empty. Check that this is the right file.")
    header = next(at for at, cells in enumerate(filled) if cells > max(filled) / 2)
    return header + 1, rows[header]


def _names(cells: list[str], width: int) -> list[str]:
    """NumPy starts a header with '#', and R leaves out the name of the first column."""
    cells = cells[1:] if cells[0] == "#" and len(cells) > width else [cells[0].removeprefix("# "), *cells[1:]]
    return [""] * (width - len(cells)) + cells


def _decimal_mark(body: Rows, separator: str) -> str:
    cells = [cell for row in body for cell in row if NUMBER.fullmatch(cell)]
    with_comma = [cell for cell in cells if "," in cell]
    if any(
        cell.rfind(",") > cell.rfind(".") and not COULD_BE_THOUSANDS.fullmatch(cell) for cell in with_comma
    ):
        return ","
    if with_comma and not any("." in cell for cell in cells):
        raise InputError(
            f"'{with_comma[0]}' could have a decimal comma or a thousands separator. Set 'decimal' to ',' or"
            " '.'."
        )
    return "."


def _tidy(frame: pd.DataFrame, names: list[str], decimal: str) -> pd.DataFrame:
    for at in frame.columns[frame.dtypes.map(lambda kind: kind.kind == "O")]:
        frame[at] = frame[at].astype("str").str.strip().replace("", None)
    frame = frame.dropna(how="all").rename_axis("line")
    if not pd.api.types.is_numeric_dtype(frame[0]):
        frame = frame[~frame[0].str.startswith("#")]
    if len(long := frame.index[frame.iloc[:, len(names) :].notna().any(axis=1)]):
        raise InputError(f"line {long[0]} has more cells than the {len(names)} columns. Correct that line.")
    columns = {
        at: _numbers_or_text(frame[at], name, decimal)
        for at, name in enumerate(names)
        if name or frame[at].notna().any()
    }
    return pd.DataFrame(columns).set_axis([names[at] for at in columns], axis=1)


def _numbers_or_text(column: pd.Series, name: str, decimal: str) -> pd.Series:
    if column.dtype.kind != "O":
        return column
    if SUMMARY_ROW.fullmatch(str(column.iloc[-1])) and (column == column.iloc[-1]).sum() == 1:
        raise InputError(
            f"line {column.index[-1]} ('{column.iloc[-1]}') sums up the others, and is no sample. Remove it."
        )
    thousands = re.escape("." if decimal == "," else ",")
    plain = column.str.replace("\u2212", "-").str.replace(
        rf"(?<=\d)[{thousands}\s'\u00a0\u202f](?=\d{{3}}(?!\d))", "", regex=True
    )
    numbers = pd.to_numeric(plain.str.replace(decimal, "."), errors="coerce")
    strays = column[numbers.isna() & column.notna()]
    if names_a_label(name) and (len(strays) or column.str.match(r"0\d").any()):
        return column
    if 0 < len(strays) <= len(column) / 2:
        raise InputError(
            f"line {strays.index[0]}, column '{name}', has '{strays.iloc[0]}' among numbers. Correct it."
        )
    return column if len(strays) else numbers
