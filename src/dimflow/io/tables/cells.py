"""Cut delimited text into cells."""

import bz2
import csv
import gzip
import lzma
import re
import zlib
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from dimflow.core.errors import InputError

# In order of preference. A space stands for any run of them.
SEPARATORS = ("\t", ";", ",", "|", " ")
OPENERS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
NUMBER = re.compile(
    r"[+\-\u2212]?(\d([\d.,]|[ '\u00a0\u202f](?=\d{3}))*|[.,]\d+)([eE][+-]?\d+)?|nan|-?inf", re.IGNORECASE
)
LONGEST_CELL_LINES = 2000
# A line's number, counting from 1, and its cells.
Record = tuple[int, list[str]]


def suffix_of(path: Path) -> str:
    """In lower case, and without that of any compression."""
    return (path.with_suffix("") if path.suffix.lower() in OPENERS else path).suffix.lower()


def lines_of(path: Path) -> Iterator[str]:
    try:
        with OPENERS.get(path.suffix.lower(), open)(path, "rt", encoding="utf-8-sig") as file:
            for line in file:
                yield line.removesuffix("\n")
    except UnicodeDecodeError:
        raise InputError("it is not UTF-8 text. Save it as UTF-8 (in Excel: CSV UTF-8).") from None
    except (EOFError, gzip.BadGzipFile, lzma.LZMAError, zlib.error) as error:
        raise InputError(f"it is truncated or damaged ({error}). Copy it again.") from None


def _unquoted(text: str, separator: str) -> list[str]:
    return text.split() if separator == " " else text.split(separator)


def _quoted(text: str, separator: str) -> list[str] | None:
    """None while a quoted cell is still open."""
    if '"' not in text:
        return _unquoted(text, separator)
    text = text.strip() if separator == " " else text
    try:
        return next(csv.reader([text], delimiter=separator, skipinitialspace=True, strict=True))
    except csv.Error as error:
        if "end of data" in str(error):
            return None
    try:
        return next(csv.reader([text], delimiter=separator, skipinitialspace=True))
    except csv.Error:
        return _unquoted(text, separator)


def cells_of(line: str, separator: str) -> list[str]:
    return [cell.strip() for cell in _quoted(line, separator) or _unquoted(line, separator)]


def records_of(lines: Iterable[str], separator: str) -> Iterator[Record]:
    """A quoted cell may span lines. But between whole rows a quote is only a character, or it would swallow them."""
    source, ahead, width = enumerate(lines, 1), deque[tuple[int, str]](), 0
    while entry := ahead.popleft() if ahead else next(source, None):
        number, text = entry
        if (cells := _quoted(text, separator)) is None:
            while not (ahead and ahead[-1][1].strip()) and (following := next(source, None)):
                ahead.append(following)
            plain = _unquoted(text, separator)
            after = [len(cells_of(line, separator)) for _, line in ahead if line.strip()]
            # With no row before it, this is a title, unless the next line closes a header's cell.
            title = not width and not any('"' in line for _, line in ahead)
            if text.startswith("#") or title or (len(plain) == width and after[:1] in ([], [width])):
                cells = plain
        while cells is None:
            following = ahead.popleft() if ahead else next(source, None)
            if following is None or following[0] > number + LONGEST_CELL_LINES:
                raise InputError(f"line {number} opens a quote that is never closed. Remove it.")
            text += "\n" + following[1]
            cells = _quoted(text, separator)
        if any(map(str.strip, cells)):
            width = len(cells)
            yield number, cells


def separator_of(lines: list[str]) -> str:
    """Of those that cut most lines alike, the one that leaves most numbers: so a decimal comma is no separator."""
    filled = [line for line in lines if line.strip(" \t;,|")]
    filled = [line for line in filled if not line.startswith("#")] or filled

    def merit(separator: str) -> tuple[bool, bool, float]:
        body = list[list[str]]()
        # The lines may end within a quoted cell.
        with suppress(InputError):
            for _, row in records_of(filled, separator):
                body = [*body[-49:], row]
        rows = [row for row in body if len(row) > 1]
        if len(rows) <= len(body) / 2:
            return False, False, 0
        cells = [cell for row in rows for cell in map(str.strip, row[:200]) if cell]
        numbers = sum(bool(NUMBER.fullmatch(cell)) for cell in cells) / max(len(cells), 1)
        alike = Counter(map(len, rows)).most_common(1)[0][1] > len(rows) / 2
        # Spaces also lie within text and dates, so they are the last resort.
        return True, separator != " " and alike, numbers

    return max(SEPARATORS, key=merit)
