"""Simulated point sets of known dimension."""

import numpy as np
from numpy.random import Generator

from dimflow.core.arrays import FloatArray
from dimflow.core.errors import InputError

MOST_CYCLES = 200


def gaussian(n: int, dimension: int, random: Generator) -> FloatArray:
    return random.standard_normal((n, dimension))


def cube(n: int, dimension: int, random: Generator) -> FloatArray:
    return random.random((n, dimension))


def sphere(n: int, dimension: int, random: Generator) -> FloatArray:
    points = gaussian(n, dimension + 1, random)
    return points / np.linalg.norm(points, axis=1, keepdims=True)


def ball(n: int, dimension: int, random: Generator) -> FloatArray:
    """Uniform: a sphere two dimensions up, with two coordinates dropped."""
    return sphere(n, dimension + 1, random)[:, :dimension]


def torus(n: int, dimension: int, random: Generator) -> FloatArray:
    """A flat torus: one circle for each dimension."""
    angles = 2 * np.pi * cube(n, dimension, random)
    return np.hstack([np.cos(angles), np.sin(angles)])


def swiss_roll(n: int, dimension: int, random: Generator) -> FloatArray:
    """A spiral, extruded along each further dimension."""
    turn = 1.5 * np.pi * (1 + 2 * random.random((n, 1)))
    return np.hstack([turn * np.cos(turn), turn * np.sin(turn), 21 * cube(n, dimension - 1, random)])


def five_manifolds(n: int, random: Generator) -> tuple[FloatArray, FloatArray]:
    """A circle, a torus, a Swiss roll and two spheres that pass through one another; and each point's dimension.

    Each has unit RMS radius, and is turned at random in 10 coordinates about a centre 1.1 or so from the origin.
    """
    shapes = {1: sphere, 2: torus, 4: swiss_roll, 5: sphere, 9: sphere}
    parts = []
    for (dimension, shape), size in zip(
        shapes.items(), map(len, np.array_split(np.arange(n), 5)), strict=True
    ):
        points = shape(size, dimension, random)
        points -= points.mean(axis=0)
        parts.append(
            rotate_into(points / np.sqrt(points.var(axis=0).sum()), 10, random)
            + 0.35 * gaussian(1, 10, random)
        )
    return np.vstack(parts), np.repeat(list(shapes), list(map(len, parts)))


def sine_waves(n: int, length: int, random: Generator) -> FloatArray:
    """Zero phase, with a continuous uniform number of cycles a window."""
    return np.sin(2 * np.pi * random.uniform(1, MOST_CYCLES, (n, 1)) * np.arange(length) / length)


MANIFOLDS = {
    "gaussian": gaussian,
    "cube": cube,
    "ball": ball,
    "sphere": sphere,
    "torus": torus,
    "swiss_roll": swiss_roll,
}
SIGNALS = {"gaussian_noise": gaussian, "uniform_noise": cube, "sine_waves": sine_waves}


def zscore_rows(windows: FloatArray) -> FloatArray:
    return (windows - windows.mean(axis=1, keepdims=True)) / windows.std(axis=1, keepdims=True)


def rotate_into(points: FloatArray, ambient_dim: int, random: Generator) -> FloatArray:
    if ambient_dim < points.shape[1]:
        raise InputError(
            f"this shape needs {points.shape[1]} coordinates. Raise ambient_dim to at least that."
        )
    return points @ np.linalg.qr(random.standard_normal((ambient_dim, points.shape[1]))).Q.T


def generate(
    source: str, n: int, dimension: int, ambient_dim: int | None, noise: float, random: Generator
) -> FloatArray:
    if source in SIGNALS:
        points = zscore_rows(SIGNALS[source](n, ambient_dim or 200, random))
    else:
        points = MANIFOLDS[source](n, dimension, random)
        points = points if ambient_dim is None else rotate_into(points, ambient_dim, random)
    return points + noise * random.standard_normal(points.shape) if noise else points
