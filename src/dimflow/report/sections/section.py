"""What is said of one figure."""

from collections.abc import Sequence
from typing import NamedTuple

import pandas as pd


class Section(NamedTuple):
    title: str
    caption: str
    # For a figure that has its own part of the report: sentences computed from its table, and one for the methods.
    findings: Sequence[str] = ()
    method: str = ""


def how_many(flags: pd.Series, yes: str, no: str) -> str:
    """A verdict for one item, or a count for several."""
    count = int(flags.sum())
    return no if count == 0 else yes if len(flags) == 1 else f"{yes} in {count} of {len(flags)} items"
