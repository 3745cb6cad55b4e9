"""Simulated families of known dimension. `dimension` was developed on the first part, and is reported on the second."""

from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.random import Generator
from scipy.spatial.distance import pdist

from dimflow.simulate import manifolds as shapes

Maker = Callable[[int, Generator], np.ndarray]


def _shape(name: str, d: int) -> Maker:
    return lambda n, random: getattr(shapes, name)(n, d, random)


def _decaying(d: int, power: float, n: int, random: Generator, draw: str = "gaussian") -> np.ndarray:
    return shapes.rotate_into(_shape(draw, d)(n, random) * np.arange(1, d + 1) ** (-power / 2), d + 5, random)


def _frames(rows: int, columns: int, n: int, random: Generator) -> np.ndarray:
    q, r = np.linalg.qr(random.normal(size=(n, rows, columns)))
    return q * np.sign(np.diagonal(r, axis1=1, axis2=2))[:, None]


def _stiefel(rows: int, columns: int, n: int, random: Generator) -> np.ndarray:
    frames = _frames(rows, columns, n, random)
    if rows == columns:
        frames[:, :, 0] *= np.linalg.det(frames)[:, None]
    return frames.reshape(n, -1)


def _grassmann(rows: int, columns: int, n: int, random: Generator) -> np.ndarray:
    frames = _frames(rows, columns, n, random)
    return (frames @ frames.mT).reshape(n, -1)


def _low_rank(rows: int, columns: int, rank: int, n: int, random: Generator) -> np.ndarray:
    return (random.normal(size=(n, rows, rank)) @ random.normal(size=(n, rank, columns))).reshape(n, -1)


def _spheres(d: int, count: int, n: int, random: Generator) -> np.ndarray:
    return np.hstack([shapes.sphere(n, d, random) for _ in range(count)])


def _decoder(d: int, width: int, bend: Callable[..., np.ndarray], n: int, random: Generator) -> np.ndarray:
    hidden = bend(random.normal(size=(n, d)) @ random.normal(size=(d, width)) / np.sqrt(d))
    return hidden @ random.normal(size=(width, width))


def _waves(d: int, width: int, n: int, random: Generator) -> np.ndarray:
    return np.sin(
        random.random((n, d)) @ random.normal(size=(d, width)) * 4 / np.sqrt(d) + 7 * random.random(width)
    )


def _tuning(d: int, units: int, sharpness: float, n: int, random: Generator) -> np.ndarray:
    angles, preferred = (2 * np.pi * random.random((count, d)) for count in (n, units))
    return np.exp(sharpness * (np.cos(angles[:, None] - preferred) - 1).sum(axis=2))


def _place_fields(d: int, units: int, width: float, n: int, random: Generator) -> np.ndarray:
    return np.exp(
        -np.square(random.random((n, 1, d)) - random.random((units, d))).sum(axis=2) / (2 * width**2)
    )


def _blobs(d: int, n: int, random: Generator) -> np.ndarray:
    """Pictures of a blob that varies in its first d of x, y, width, height and brightness."""
    x, y, width, height, light = np.hstack([random.random((n, d)), np.full((n, 5 - d), 0.5)]).T[
        :, :, None, None
    ]
    grid = np.linspace(-0.5, 1.5, 14)
    exponent = ((grid - x) / (0.25 + 0.2 * width)) ** 2 + ((grid[:, None] - y) / (0.25 + 0.2 * height)) ** 2
    return ((0.6 + 0.8 * light) * np.exp(-exponent)).reshape(n, -1)


def _distances(atoms: int, n: int, random: Generator) -> np.ndarray:
    rest = random.normal(size=(atoms, 3))
    return np.array([pdist(rest + 0.3 * random.normal(size=rest.shape)) for _ in range(n)])


def _student(d: int, freedom: float, n: int, random: Generator) -> np.ndarray:
    return shapes.gaussian(n, d, random) / np.sqrt(random.chisquare(freedom, (n, 1)) / freedom)


def _mixture(d: int, parts: int, n: int, random: Generator) -> np.ndarray:
    sizes = map(len, np.array_split(np.arange(n), parts))
    clouds = [shapes.rotate_into(shapes.gaussian(size, d, random), 4 * d, random) for size in sizes]
    return np.vstack([cloud + random.normal(size=4 * d) for cloud in clouds])


def _graph(d: int, extra: int, n: int, random: Generator) -> np.ndarray:
    base = random.uniform(-1, 1, (n, d))
    return np.hstack([base, np.square(base @ random.normal(size=(d, extra)) / np.sqrt(d))])


def _simplex(d: int, n: int, random: Generator) -> np.ndarray:
    return random.dirichlet(np.ones(d + 1), n)


def _knot(turns: int, n: int, random: Generator) -> np.ndarray:
    t = 2 * np.pi * random.random(n)
    return np.column_stack(
        [(2 + np.cos(turns * t)) * np.cos(2 * t), (2 + np.cos(turns * t)) * np.sin(2 * t), np.sin(turns * t)]
    )


def _klein(n: int, random: Generator) -> np.ndarray:
    u, v = 2 * np.pi * random.random((2, n))
    return np.column_stack(
        [
            (2 + np.cos(v)) * np.cos(u),
            (2 + np.cos(v)) * np.sin(u),
            np.sin(v) * np.cos(u / 2),
            np.sin(v) * np.sin(u / 2),
        ]
    )


def _arm(joints: int, n: int, random: Generator) -> np.ndarray:
    places = np.exp(1j * random.uniform(-1.2, 1.2, (n, joints)).cumsum(axis=1)).cumsum(axis=1)
    return np.hstack([places.real, places.imag])


def _softmax(d: int, width: int, n: int, random: Generator) -> np.ndarray:
    odds = np.exp(random.normal(size=(n, d)) @ random.normal(size=(d, width)) / np.sqrt(d) / 2)
    return odds / odds.sum(axis=1, keepdims=True)


def _cylinder(around: int, along: int, n: int, random: Generator) -> np.ndarray:
    return np.hstack([shapes.sphere(n, around, random), random.uniform(-1, 1, (n, along))])


def _covariances(rows: int, rank: int, n: int, random: Generator) -> np.ndarray:
    roots = random.normal(size=(n, rows, rank))
    return (roots @ roots.mT).reshape(n, -1)


def _cone(around: int, n: int, random: Generator) -> np.ndarray:
    return np.hstack([shapes.sphere(n, around, random), np.ones((n, 1))]) * random.uniform(0.3, 1.5, (n, 1))


def _rigid(atoms: int, n: int, random: Generator) -> np.ndarray:
    return (_stiefel(3, 3, n, random).reshape(n, 3, 3) @ random.normal(size=(3, atoms))).reshape(n, -1)


def _relu(values: np.ndarray) -> np.ndarray:
    return np.maximum(values, 0)


DEVELOPMENT: dict[str, tuple[int, Maker]] = {
    "circle": (1, _shape("sphere", 1)),
    "knot": (1, partial(_knot, 3)),
    "ring tuning": (1, partial(_tuning, 1, 40, 3)),
    "Swiss roll": (2, _shape("swiss_roll", 2)),
    "place fields, plane": (2, partial(_place_fields, 2, 60, 0.15)),
    "blobs, 3": (3, partial(_blobs, 3)),
    "torus, 4": (4, _shape("torus", 4)),
    "Student's t, 5": (5, partial(_student, 5, 3)),
    "mixture, 6": (6, partial(_mixture, 6, 3)),
    "tanh decoder, 8": (8, partial(_decoder, 8, 50, np.tanh)),
    "SO(5)": (10, partial(_stiefel, 5, 5)),
    "distances, 6 atoms": (12, partial(_distances, 6)),
    "waves, 12": (12, partial(_waves, 12, 60)),
    "Grassmann(8, 3)": (15, partial(_grassmann, 8, 3)),
    "ReLU decoder, 16": (16, partial(_decoder, 16, 64, _relu)),
    "rank 2, 6 x 6": (20, partial(_low_rank, 6, 6, 2)),
    "cube, 20": (20, _shape("cube", 20)),
    "graph, 25": (25, partial(_graph, 25, 10)),
    "decaying, 30": (30, partial(_decaying, 30, 1)),
    "eight 4-spheres": (32, partial(_spheres, 4, 8)),
    "ball, 50": (50, _shape("ball", 50)),
    "sphere, 80": (80, _shape("sphere", 80)),
    "sine curve": (1, partial(_waves, 1, 12)),
    "place fields, track": (1, partial(_place_fields, 1, 30, 0.08)),
    "torus tuning": (2, partial(_tuning, 2, 80, 1.5)),
    "blobs, 2": (2, partial(_blobs, 2)),
    "SO(3)": (3, partial(_stiefel, 3, 3)),
    "Swiss roll, 4": (4, _shape("swiss_roll", 4)),
    "ReLU decoder, 4": (4, partial(_decoder, 4, 40, _relu)),
    "blobs, 5": (5, partial(_blobs, 5)),
    "projective space, 6": (6, partial(_grassmann, 7, 1)),
    "simplex, 7": (7, partial(_simplex, 7)),
    "rank 1, 5 x 5": (9, partial(_low_rank, 5, 5, 1)),
    "torus, 10": (10, _shape("torus", 10)),
    "mixture, 12": (12, partial(_mixture, 12, 5)),
    "steeply decaying cube, 12": (12, partial(_decaying, 12, 2, draw="cube")),
    "Student's t, 15": (15, partial(_student, 15, 4)),
    "Stiefel(8, 3)": (18, partial(_stiefel, 8, 3)),
    "SO(7)": (21, partial(_stiefel, 7, 7)),
    "distances, 10 atoms": (24, partial(_distances, 10)),
    "tanh decoder, 30": (30, partial(_decoder, 30, 100, np.tanh)),
    "rank 3, 8 x 9": (42, partial(_low_rank, 8, 9, 3)),
    "cube, 60": (60, _shape("cube", 60)),
    "slowly decaying, 90": (90, partial(_decaying, 90, 0.5)),
    "tanh curve": (1, partial(_decoder, 1, 25, np.tanh)),
    "five-fold knot": (1, partial(_knot, 5)),
    "Klein bottle": (2, _klein),
    "two-joint arm": (2, partial(_arm, 2)),
    "place fields, room": (3, partial(_place_fields, 3, 100, 0.25)),
    "blobs, 4": (4, partial(_blobs, 4)),
    "softmax, 5": (5, partial(_softmax, 5, 30)),
    "six-joint arm": (6, partial(_arm, 6)),
    "cylinder, 8": (8, partial(_cylinder, 3, 5)),
    "log-normal, 9": (9, lambda n, random: random.lognormal(0, 0.6, (n, 9))),
    "covariances, rank 2": (11, partial(_covariances, 6, 2)),
    "Stiefel(7, 2)": (11, partial(_stiefel, 7, 2)),
    "Laplace, 14": (14, lambda n, random: random.laplace(size=(n, 14)) @ random.normal(size=(14, 30))),
    "distances, 8 atoms": (18, partial(_distances, 8)),
    "mixture, 20": (20, partial(_mixture, 20, 2)),
    "softplus decoder, 24": (24, partial(_decoder, 24, 80, partial(np.logaddexp, 0))),
    "Grassmann(12, 3)": (27, partial(_grassmann, 12, 3)),
    "simplex, 35": (35, partial(_simplex, 35)),
    "decaying ball, 45": (45, partial(_decaying, 45, 0.8, draw="ball")),
    "Student's t, 70": (70, partial(_student, 70, 6)),
}
HELD_OUT: dict[str, tuple[int, Maker]] = {
    "broad ring tuning": (1, partial(_tuning, 1, 16, 1)),
    "sine decoder, 1": (1, partial(_decoder, 1, 30, np.sin)),
    "cone": (2, partial(_cone, 1)),
    "waves, 2": (2, partial(_waves, 2, 20)),
    "three-torus tuning": (3, partial(_tuning, 3, 100, 0.7)),
    "rigid body": (3, partial(_rigid, 7)),
    "two 2-spheres": (4, partial(_spheres, 2, 2)),
    "mixture, 4": (4, partial(_mixture, 4, 6)),
    "sphere, 7": (7, _shape("sphere", 7)),
    "Grassmann(6, 2)": (8, partial(_grassmann, 6, 2)),
    "rank 1, 4 x 7": (10, partial(_low_rank, 4, 7, 1)),
    "cone, 13": (13, partial(_cone, 12)),
    "graph, 15": (15, partial(_graph, 15, 5)),
    "distances, 7 atoms": (15, partial(_distances, 7)),
    "sine decoder, 20": (20, partial(_decoder, 20, 60, np.sin)),
    "Student's t, 25": (25, partial(_student, 25, 3)),
    "Stiefel(12, 3)": (30, partial(_stiefel, 12, 3)),
    "decaying cube, 40": (40, partial(_decaying, 40, 1, draw="cube")),
    "ball, 65": (65, _shape("ball", 65)),
    "Gaussian, 90": (90, _shape("gaussian", 90)),
}


def _latents(d: int, units: int, n: int, random: Generator) -> np.ndarray:
    return np.exp(0.6 * random.normal(size=(n, d)) @ random.normal(size=(d, units)) / np.sqrt(d))


def _counts(rates: Maker, peak: float) -> Maker:
    def draw(n: int, random: Generator) -> np.ndarray:
        own = rates(n, random)
        return random.poisson(0.2 + peak * random.uniform(0.4, 1.6, own.shape[1]) * own).astype(float)

    return draw


DEVELOPMENT_COUNTS: dict[str, tuple[int, Maker]] = {
    "ring, 50 units": (1, _counts(partial(_tuning, 1, 50, 2), 8)),
    "torus, 100 units": (2, _counts(partial(_tuning, 2, 100, 1), 10)),
    "3 latents, 31 units": (3, _counts(partial(_latents, 3, 31), 3)),
    "5 latents, 100 units": (5, _counts(partial(_latents, 5, 100), 2)),
}
HELD_OUT_COUNTS: dict[str, tuple[int, Maker]] = {
    "ring, 30 units": (1, _counts(partial(_tuning, 1, 30, 1), 5)),
    "sharp ring, 120 units": (1, _counts(partial(_tuning, 1, 120, 5), 6)),
    "torus, 150 units": (2, _counts(partial(_tuning, 2, 150, 2), 15)),
    "3 latents, 200 units": (3, _counts(partial(_latents, 3, 200), 1)),
    "4 latents, 60 units": (4, _counts(partial(_latents, 4, 60), 5)),
    "5 latents, 40 units": (5, _counts(partial(_latents, 5, 40), 8)),
}


def with_noise(points: np.ndarray, kind: str, random: Generator, share: float = 0.2) -> np.ndarray:
    """In twice as many coordinates, and at least 20, with noise of that share of the signal's length."""
    width = max(20, 2 * points.shape[1])
    signal = shapes.rotate_into(points - points.mean(axis=0), width, random)
    noise = random.normal(size=signal.shape)
    if kind == "unequal":
        noise *= random.lognormal(0, 0.5, width)
    if kind == "correlated":
        noise = (
            noise @ np.linalg.cholesky(0.6 ** np.abs(np.subtract.outer(np.arange(width), np.arange(width)))).T
        )
    return signal + share * noise * np.linalg.norm(signal) / np.linalg.norm(noise)
