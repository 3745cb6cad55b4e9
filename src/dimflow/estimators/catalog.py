"""Every estimator's name. Nothing here imports one, so each keeps its own cache key and start-up cost."""

from typing import NamedTuple

from dimflow.errors import InputError, suggestion


class Entry(NamedTuple):
    title: str
    least_k: int


ESTIMATORS = {
    "mle": Entry("MLE", 2),
    "mle_harmonic": Entry("MLE, harmonic mean", 2),
    "mle_unbiased": Entry("MLE, harmonic mean with k - 2", 3),
    "mom": Entry("MOM", 2),
    "tle": Entry("TLE", 2),
}
DEFAULT_ESTIMATORS = ("mle", "mom", "tle")
DEFAULT_K = tuple(range(10, 101, 10))


def checked_name(name: str, ks: list[int]) -> str:
    """The catalogue's spelling of an estimator that accepts every k given."""
    key = name.lower()
    if key not in ESTIMATORS:
        raise InputError(f"unknown estimator '{name}'. {suggestion(name, ESTIMATORS)}")
    if min(ks) < ESTIMATORS[key].least_k:
        raise InputError(
            f"k = {min(ks)} is too small for {key}. Use k of at least {ESTIMATORS[key].least_k}."
        )
    return key
