"""Find a table's header among its first rows, and tell what a column's name says of it."""

import re
from collections import Counter
from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple

from dimflow.core.errors import InputError
from dimflow.io.tables.cells import NUMBER

Rows = list[list[str]]
# What a sample is of, or belongs to.
GROUPING = re.compile(
    r"(subject|subj|participant|patient|animal|sample|trial|frame|session|run|image|cell|item|epoch|block|class"
    r"|label|target|category|condition|group|fold|split|cluster|batch|species|digit|outcome|diagnosis)"
    r"(e?s)?( ?(id|idx|index|no|nr|num|number|code|name))?|(.* )?(id|ids|idx|uid|uuid|label|class)"
)


class Header(NamedTuple):
    # Positions among the rows given: of the header, if there is one, and of the first row of data.
    at: int | None
    first: int
    names: list[str]


def words_of(name: object) -> str:
    """'PassengerId' and 'passenger_id' are both 'passenger id'."""
    return " ".join(re.findall(r"[^\W_]+|#", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", str(name)).lower()))


def names_a_grouping(name: object) -> bool:
    return bool(GROUPING.fullmatch(words_of(name)))


def extent(row: list[str]) -> int:
    return next((at for at in range(len(row), 0, -1) if row[at - 1].strip()), 0)


def count_numbers(row: list[str]) -> int:
    return sum(bool(NUMBER.fullmatch(cell.strip())) for cell in row)


def _commonest(values: list[int]) -> int:
    return Counter(values).most_common(1)[0][0]


def positions(width: int) -> list[str]:
    return [str(at) for at in range(width)]


def names_in(row: list[str], width: int) -> list[str]:
    """NumPy starts a header with '#', and R leaves out the name of the first column."""
    cells = row[1:] if row[0] == "#" and extent(row) > width else [row[0].removeprefix("# "), *row[1:]]
    if len(cells) == width - 1:
        return ["", *cells]
    return (cells + [""] * width)[: max(width, extent(cells))]


def header_of_text(rows: Rows) -> Header:
    """The first full row of a table that may hold no numbers."""
    filled = [0 if row[0].startswith("# ") else sum(map(bool, row)) for row in rows]
    if not any(filled):
        raise InputError("it is empty. Check that this is the right file.")
    at = next(at for at, cells in enumerate(filled) if cells > max(filled) / 2)
    return Header(at, at + 1, rows[at])


def header_of_numbers(rows: Rows) -> Header:
    counts = list(map(count_numbers, rows))
    numeric = [at for at, count in enumerate(counts) if count]
    if not numeric:
        raise InputError(
            "it holds no rows of numbers. Check that this is the right file, and its 'separator'."
        )
    plain = [at for at in numeric if not rows[at][0].startswith("#")] or numeric
    # The first may be a header of numbers, or a title.
    plain = plain[len(plain) > 3 :]
    width, usual = _commonest([extent(rows[at]) for at in plain]), _commonest([counts[at] for at in plain])

    def is_data(at: int) -> bool:
        if rows[at][0].startswith("#"):
            return rows[at][0] != "#" and extent(rows[at]) == width and counts[at] >= usual
        return counts[at] > usual / 2 and extent(rows[at]) > width / 2

    first = next(filter(is_data, numeric), numeric[0])

    def could_name(row: list[str]) -> bool:
        # The words of a comment are names only if there is one for each column.
        if row[0] == "#" or row[0].startswith("# "):
            numbered = _counts_up([own[0] for own in rows[first:]])
            return extent(row) - (row[0] == "#" and not numbered) == width or extent(row[1:]) == width
        return len(row) >= width - 1 and extent(row) > width / 2 and sum(map(bool, row)) > width / 2 - 1

    if above := [at for at in range(first) if could_name(rows[at])]:
        # The fullest is the header, since a title may come before it and a row of units after.
        at = max(
            above,
            key=lambda at: (
                not rows[at][0].startswith("#"),
                extent(rows[at]) == width,
                sum(bool(cell) for cell in rows[at]) - counts[at],
                -at,
            ),
        )
        # A row of data with many gaps is still one.
        return Header(at, next(below for below in numeric if below > at), names_in(rows[at], width))
    if _numbers_are_names(rows[first], rows[first + 1 :], counts[first] < usual):
        return Header(first, first + 1, names_in(rows[first], width))
    return Header(None, first, positions(width))


def _counts_up(cells: list[str]) -> bool:
    return len(cells) > 1 and cells in ([str(at + start) for at in range(len(cells))] for start in (0, 1))


def _steps(row: list[str]) -> list[float]:
    values = [
        float(cell.replace(",", ".")) for cell in row if re.fullmatch(r"-?\d+([.,]\d+)?(e[+-]?\d+)?", cell)
    ]
    return [after - before for before, after in pairwise(values)]


def _in_order(steps: list[float]) -> bool:
    return len(steps) >= 3 and (min(steps) > 0 or max(steps) < 0)


def _evenly(steps: list[float]) -> bool:
    return _in_order(steps) and max(steps) - min(steps) <= 0.02 * abs(steps[0])


def _numbers_are_names(row: list[str], below: Rows, text_above_numbers: bool) -> bool:
    """Years, wavelengths and pandas' 0, 1, 2 run in order, or under a cell that no row below resembles."""
    numbers, steps, others = [cell for cell in row if NUMBER.fullmatch(cell)], _steps(row), below[:20]
    if _counts_up(numbers):
        return True
    if not others:
        return False
    titled = not NUMBER.fullmatch(row[0])
    if titled and ((not row[0] and all(other[0] for other in others)) or names_a_grouping(row[0])):
        return sum(other[0] == row[0] for other in below) == 0
    if titled and text_above_numbers and row[0].lower() not in ("", "na", "n/a"):
        return all(NUMBER.fullmatch(other[0]) for other in others)

    def unlike_the_rest(test: Callable[[list[float]], bool]) -> bool:
        return test(steps) and not any(test(_steps(other)) for other in others)

    whole = [
        all(re.fullmatch(r"\d+", cell) for cell in own if NUMBER.fullmatch(cell)) for own in (row, *others)
    ]
    return (
        unlike_the_rest(_evenly)
        or (len(steps) >= 7 and unlike_the_rest(_in_order))
        or (titled and len(set(numbers)) == len(numbers) > 2 and whole[0] and not any(whole[1:]))
    )
