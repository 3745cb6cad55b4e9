"""The one error that users are meant to read."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from numbers import Integral
from typing import Any


class InputError(ValueError):
    """Bad data or settings. The message names the cause and the remedy."""


@contextmanager
def located(place: str) -> Iterator[None]:
    """Prefix any InputError with the dataset or file that it concerns."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}" if place else str(error)) from None


def suggestion(word: str, choices: Iterable[str]) -> str:
    """The nearest valid name, or else all of them."""
    names = list(choices)
    if close := get_close_matches(word.lower(), names, n=1):
        return f"Did you mean '{close[0]}'?"
    return f"Choose from: {', '.join(names)}."


def count(name: str, value: Any, least: int = 1) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or value < least:
        wanted = "a positive whole number" if least == 1 else f"a whole number of at least {least}"
        raise InputError(f"{name} must be {wanted}, not {value!r}.")
    return int(value)
