"""The one error that users are meant to read."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from numbers import Integral
from typing import Any


class InputError(ValueError):
    """Bad data or settings. The message names the cause and the remedy."""


class SpoiltError(InputError):
    """Stored results that are damaged or out of date."""

    def __init__(self, message: str, paths: list[str]) -> None:
        super().__init__(message)
        self.paths = paths


class DeviceWarning(UserWarning):
    """Work that was meant for a GPU ran on the CPU."""


@contextmanager
def located(place: str) -> Iterator[None]:
    """Prefix any InputError with the dataset or file that it concerns."""
    try:
        yield
    except InputError as error:
        if place and not str(error).startswith((f"{place}:", f"{place} ")):
            error.args = (f"{place}: {error}",)
        raise error from None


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


def require_metric(metric: str) -> None:
    """For work on coordinates, where distances cannot be precomputed."""
    if metric not in ("euclidean", "cosine"):
        raise InputError(f"metric must be 'euclidean' or 'cosine', not {metric!r}.")


def refuse_options(to: str, **options: Any) -> None:
    """An option that was given and cannot apply is an error, since the user expects something of it."""
    for name, value in options.items():
        if value is not None and value != [] and value != ():
            raise InputError(f"'{name}' does not apply to {to}. Remove it.")


def listed(names: Iterable[Any], most: int = 12) -> str:
    """For a message: the first few, and a count of the rest."""
    words = list(map(str, names))
    return ", ".join(words[:most]) + (f" and {len(words) - most:,} more" if len(words) > most else "")


def in_words(words: Iterable[Any]) -> str:
    *others, last = map(str, words)
    return f"{', '.join(others)} and {last}" if others else last


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
