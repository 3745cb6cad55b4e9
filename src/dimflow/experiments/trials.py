"""Estimate an interpolation probability by simulation."""

from collections.abc import Callable
from typing import Any

import numpy as np

from dimflow.core.arrays import FloatArray
from dimflow.core.errors import InputError, count
from dimflow.core.parallel import map_threaded
from dimflow.theory.hull import in_hull, share_inside

Draw = Callable[[int, int, np.random.Generator], FloatArray]
MOST_WORK = 1e13


def refuse_endless(cases: int, trials: int, n: int, d: int) -> None:
    if (
        work := cases * count("trials", trials) * (count("n", n) * (count("d", d) + 10) ** 2 + 1e6)
    ) > MOST_WORK:
        raise InputError(
            f"the simulation comes to {work:.0e} operations, over the limit of {MOST_WORK:.0e}. Lower n, d or"
            " trials."
        )


def chance_inside(
    draw: Draw, n: int, d: int, trials: int, random: np.random.Generator, new_scale: float = 1
) -> dict[str, Any]:
    """Each trial draws a sample of its own, so that the count is exactly binomial."""

    def trial(stream: np.random.Generator) -> bool:
        points = draw(n + 1, d, stream)
        return in_hull(points[1:], new_scale * points[:1], threads=1)[0]

    return share_inside(np.array(map_threaded(trial, random.spawn(trials), 1)))
