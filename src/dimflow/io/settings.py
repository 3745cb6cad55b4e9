"""What each stage is told. A rule passes each to its script as JSON."""

from importlib import import_module
from types import ModuleType
from typing import Any, NamedTuple


class Preprocessing(NamedTuple):
    kind: str
    # The fields of that kind's own Reading.
    reading: dict[str, Any]

    def reader(self) -> tuple[ModuleType, Any]:
        package = f"dimflow.kinds.{self.kind}"
        return import_module(f"{package}.read"), import_module(package).Reading(**self.reading)


class Timing(NamedTuple):
    # Whether to correct for neighbours in time.
    auto: bool
    stride: int | None
    metric: str
    screen: bool


class Planning(NamedTuple):
    series: bool
    auto: bool
    stride: int | None
    samples: int | None
    # Whether one subject is compared with another.
    between: bool = False


class Searching(NamedTuple):
    k_max: int
    metric: str
    series: bool
    queries: int | None
    seed: list[Any]
    # 'drop', 'warn' or 'none'.
    screening: str
    # The first `length` rows after thinning are taken, and of those a random n.
    n: int | None
    length: int | None = None
    stride: int = 1
    theiler_window: int = 0
    columns: list[int] | None = None
    # Where other datasets draw the same stimuli: the name that seeds the draw, and the column that identifies them.
    drawn_as: list[str] | None = None


class Estimating(NamedTuple):
    dataset: str
    representation: str
    estimator: str
    k: int | None
    # From the catalogue, which a job does not import: a new entry there would rerun every estimate.
    module: str
    with_points: bool
    queried: bool


class Analyzing(NamedTuple):
    name: str
    # As module:function, under dimflow.
    function: str
    options: dict[str, Any]
    labels: dict[str, str]
    # What nobody asked for must not fail a study whose data is too small for it.
    optional: bool = False
