"""Random streams that depend on a seed and a name, so that adding one item moves no other."""

from hashlib import sha256

import numpy as np

from dimflow.core.arrays import IntArray


def generator(seed: int, *names: str) -> np.random.Generator:
    digest = sha256("\0".join(names).encode()).digest()
    return np.random.default_rng([seed, int.from_bytes(digest[:16])])


def subset(count: int, size: int, random: np.random.Generator) -> IntArray:
    """`size` of range(count), in order. A larger subset from the same stream contains a smaller one."""
    return np.sort(random.permutation(count)[:size])
