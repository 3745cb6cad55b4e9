"""How results show themselves in a notebook. Their figures are the workflow's, and are imported only when asked for."""

from collections.abc import Callable
from html import escape
from importlib import import_module
from typing import Any, TypeVar

import pandas as pd

Class = TypeVar("Class", bound=type)


def figure_of(name: str, tables: dict[str, pd.DataFrame]) -> Any:
    return import_module("dimflow.plots.alone").draw(name, tables)


def shown(name: str) -> Callable[[Class], Class]:
    """Give the named tuple of an analysis's tables a `plot()`, and its summary as HTML."""

    def plot(self: Any) -> Any:
        """Its figure."""
        return figure_of(
            name,
            {name if part == "summary" else f"{name}_{part}": own for part, own in self._asdict().items()},
        )

    def html(self: Any) -> str:
        return f"{self.summary.to_html(index=False)}<p>Also: {escape(', '.join(self._fields[1:]))} and plot().</p>"

    def decorate(tables: Any) -> Any:
        tables.plot, tables._repr_html_ = plot, html
        return tables

    return decorate


class _Plotter:
    def __init__(self, table: "Figured") -> None:
        self.table, self.usual = table, pd.DataFrame(table).plot

    def __call__(self, *arguments: Any, **options: Any) -> Any:
        if arguments or options:
            return self.usual(*arguments, **options)
        return figure_of(self.table.analysis, {self.table.analysis: pd.DataFrame(self.table)})

    def __getattr__(self, name: str) -> Any:
        return getattr(self.usual, name)


class Figured(pd.DataFrame):
    """A table whose `plot()` draws its analysis's figure. With arguments, that is pandas' own."""

    _metadata = ["analysis"]  # noqa: RUF012

    @classmethod
    def of(cls, table: pd.DataFrame, analysis: str) -> pd.DataFrame:
        own = cls(table)
        own.analysis, own.attrs = analysis, table.attrs
        return own

    @property
    def plot(self) -> Any:
        return _Plotter(self)
