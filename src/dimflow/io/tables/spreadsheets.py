"""Turn a table's text into numbers where it holds numbers, and keep its labels as they were typed."""

import re
from collections.abc import Callable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from dimflow.core.arrays import require_within_limit
from dimflow.core.errors import InputError
from dimflow.io.tables.cells import NUMBER
from dimflow.io.tables.header import names_a_grouping
from dimflow.io.tables.read import FIRST_ROWS, Layout, TextTable, table_of

COULD_BE_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}(,\d{3})+")
SUMMARY_ROW = re.compile(r"(grand |sub)?totals?|sum|mean|average", re.IGNORECASE)
MISSING = ["", "na", "n/a", "#n/a", "<na>", "nan", "-nan", "null", "none"]
PLAIN_NUMBER = r"(?i)^[+-]?((\d+\.?\d*|\.\d+)(e[+-]?\d+)?|inf(inity)?)$"
CHUNK_CELLS = 2**20
# With more values than this, numbers that are spelt in two ways are measurements, not classes.
MOST_CLASSES = 100


def sheet_table(path: Path, sheet: str, layout: Layout, numeric: bool) -> TextTable:
    cells = pd.read_excel(path, sheet, header=None, dtype=object, engine="openpyxl", na_filter=False)
    rows = ((line, list(map(str, row))) for line, row in enumerate(cells.to_numpy(), 1))
    return table_of(
        ((line, row) for line, row in rows if any(map(str.strip, row))), layout, (), numeric, FIRST_ROWS
    )


def typed_frame(
    table: TextTable, decimal: str | None, labels_among: Callable[[list[str]], list[int]]
) -> pd.DataFrame:
    """Indexed by line number. `labels_among` gives the positions of the columns that are no measurements."""
    width, start = len(table.names), list(islice(table.rows, FIRST_ROWS))
    if not start:
        raise InputError("it has a header but no rows. Check that this is the right file.")
    labels, lines = set(labels_among(table.names)), list[int]()
    measured = [at for at in range(width) if at not in labels][:200]
    decimal = decimal or _decimal_mark(
        [row[at].strip() for _, row in start for at in measured or range(min(width, 200))]
    )
    chunks = list(_chunks(chain(start, table.rows), width, lines))
    columns = {}
    for at, name in enumerate(table.names):
        text = pa.chunked_array([chunk.slice(at * (rows := len(chunk) // width), rows) for chunk in chunks])
        if name or pc.any(pc.not_equal(text, "")).as_py():
            columns[at] = _column(text, name, decimal, at in labels, lines)
    frame = pd.DataFrame(columns).set_axis([table.names[at] for at in columns], axis=1)
    return frame.set_axis(pd.Index(lines, name="line"))


def _chunks(rows: Iterator[Any], width: int, lines: list[int]) -> Iterator[Any]:
    """Runs of rows, each as one array of text, column after column."""
    while chunk := list(islice(rows, max(CHUNK_CELLS // width, 16))):
        lines += [line for line, _ in chunk]
        require_within_limit(len(lines) * width, "the table", "Use a subset of its rows.")
        flat = pa.array([cells for _, cells in chunk], pa.list_(pa.large_string())).flatten()
        yield pc.utf8_trim_whitespace(flat.take(np.arange(len(flat)).reshape(-1, width).T.ravel()))


def _decimal_mark(cells: list[str]) -> str:
    with_comma = [cell for cell in cells if "," in cell and NUMBER.fullmatch(cell)]
    if any(
        cell.rfind(",") > cell.rfind(".") and not COULD_BE_THOUSANDS.fullmatch(cell) for cell in with_comma
    ):
        return ","
    if with_comma and not any("." in cell and NUMBER.fullmatch(cell) for cell in cells):
        raise InputError(
            f"'{with_comma[0]}' could have a decimal comma or a thousands separator. Set 'decimal' to ',' or"
            " '.'."
        )
    return "."


def _numbers(text: Any, decimal: str) -> tuple[np.ndarray, np.ndarray]:
    """The values, with NaN for the missing; and which cells are neither numbers nor missing."""
    if decimal == ".":
        try:
            return pc.cast(text, pa.float64()).to_numpy(), np.zeros(len(text), bool)
        except pa.ArrowInvalid:
            pass
    thousands = rf"[{'.' if decimal == ',' else ','} '\x{{a0}}\x{{202f}}]"
    plain = pc.replace_substring(text, "\u2212", "-")
    grouped = pc.match_substring_regex(plain, rf"^[+-]?[1-9]\d{{0,2}}({thousands}\d{{3}})+([{decimal}]\d*)?$")
    plain = pc.if_else(grouped, pc.replace_substring_regex(plain, thousands, ""), plain)
    plain = pc.replace_substring(plain, decimal, ".")
    is_number = pc.match_substring_regex(plain, PLAIN_NUMBER)
    values = pc.cast(pc.if_else(is_number, plain, "nan"), pa.float64()).to_numpy()
    return values, ~(is_number.to_numpy() | pc.is_in(pc.utf8_lower(text), pa.array(MISSING)).to_numpy())


def _column(text: Any, name: str, decimal: str, is_label: bool, lines: list[int]) -> Any:
    values, strays = _numbers(text, decimal)
    numbers, last = np.count_nonzero(~np.isnan(values)), text[-1].as_py()
    if strays[-1] and SUMMARY_ROW.fullmatch(last) and pc.sum(pc.equal(text, last)).as_py() == 1:
        raise InputError(f"line {lines[-1]} ('{last}') sums up the others, and is no sample. Remove it.")
    is_label = is_label or names_a_grouping(name)
    if strays.any():
        if not is_label and strays.sum() <= numbers:
            raise InputError(
                f"line {lines[strays.argmax()]}, column '{name}', has '{text[strays.argmax()]}' among numbers."
                " Correct it, or list the column in 'labels'."
            )
        lowered = pc.utf8_lower(text)
        if not is_label and set(pc.unique(lowered).to_pylist()) == {"true", "false"}:
            return pc.equal(lowered, "true").to_numpy()
    if strays.any() or (is_label and _spelling_matters(text, values, name)):
        return pd.array(text.to_pylist(), "str")
    if (
        is_label
        and numbers == len(values)
        and np.all((values == np.round(values)) & (np.abs(values) < 2**53))
    ):
        return values.astype(np.int64)
    return values


def _spelling_matters(text: Any, values: np.ndarray, name: str) -> bool:
    """As numbers, 007 would become 7, 1.10 would join 1.1, and NA would join None."""
    spellings = pc.unique(text).to_pylist()
    if any(re.fullmatch(r"0\d+|\d{16,}", spelling) for spelling in spellings):
        return True
    if len(spellings) > MOST_CLASSES and not 2 * len(spellings) < len(values):
        return False
    if names_a_grouping(name) and 2 * len(spellings) <= len(values):
        return not all(re.fullmatch(r"-?\d+", spelling) for spelling in spellings)
    return len(spellings) <= MOST_CLASSES and len(np.unique(values)) < len(spellings)
