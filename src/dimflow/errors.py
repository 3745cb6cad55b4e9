"""The one error that users are meant to read."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches


class InputError(ValueError):
    """Bad data or settings. The message names the cause and the remedy."""


@contextmanager
def located(place: str) -> Iterator[None]:
    """Prefix any InputError with the dataset or file that it concerns."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from None


def suggestion(word: str, choices: Iterable[str]) -> str:
    """The nearest valid name, or else all of them."""
    names = list(choices)
    if close := get_close_matches(word.lower(), names, n=1):
        return f"Did you mean '{close[0]}'?"
    return f"Choose from: {', '.join(names)}."
