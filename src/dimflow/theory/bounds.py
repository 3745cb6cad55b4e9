"""Theorem 6.1: how far the empirical loss can stray from the expected loss.

It holds for parameters fixed before the data is seen. Its proof does not use interpolation.
"""

import math

from dimflow.core.errors import InputError


def _require_positive(**values: float) -> None:
    for name, value in values.items():
        if not 0 < value < math.inf:
            raise InputError(f"{name} must be positive and finite, not {value}.")


def generalization_bound(
    n: int, epsilon: float, lipschitz: float, diameter_x: float, diameter_y: float = 0
) -> float:
    """Equation 7: P(|empirical - expected| >= epsilon) <= 2 exp(-2 n epsilon^2 / (L (D_x + D_y))^2), capped at 1."""
    _require_positive(n=n, epsilon=epsilon, lipschitz=lipschitz, diameters=diameter_x + diameter_y)
    return min(1.0, 2 * math.exp(-2 * n * (epsilon / (lipschitz * (diameter_x + diameter_y))) ** 2))


def simplified_bound(n: int, epsilon: float, d: int, constant: float = 1) -> float:
    """Equation 8, where L and D_x both grow as sqrt(d): 2 exp(-2 n epsilon^2 / (C d)^2), capped at 1."""
    return generalization_bound(n, epsilon, constant, d)


def required_samples(
    epsilon: float, delta: float, lipschitz: float, diameter_x: float, diameter_y: float = 0
) -> int:
    """The least n for which equation 7 is at most delta. For equation 8, give C and d as lipschitz and diameter_x."""
    _require_positive(epsilon=epsilon, delta=delta, lipschitz=lipschitz, diameters=diameter_x + diameter_y)
    if delta >= 1:
        raise InputError(f"delta is a probability below 1, not {delta}.")
    return math.ceil(math.log(2 / delta) / 2 * (lipschitz * (diameter_x + diameter_y) / epsilon) ** 2)
