"""Whether chains agree, and how many independent draws they hold. Both take chains x draws."""

import numpy as np

from dimflow.core.arrays import FloatArray


def _halves(draws: FloatArray) -> FloatArray:
    half = draws.shape[1] // 2
    return np.vstack([draws[:, :half], draws[:, -half:]])


def _variances(chains: FloatArray) -> tuple[float, float]:
    within, length = chains.var(axis=1, ddof=1).mean(), chains.shape[1]
    return within, within * (length - 1) / length + chains.mean(axis=1).var(ddof=1)


def r_hat(draws: FloatArray) -> float:
    """Split R-hat: near 1 when every half-chain has seen the same distribution."""
    within, overall = _variances(_halves(draws))
    return float(np.sqrt(overall / within))


def effective_size(draws: FloatArray) -> float:
    """From the autocorrelations, summed in pairs for as long as the pairs stay positive (Geyer's rule)."""
    chains = _halves(draws)
    (within, overall), length = _variances(chains), chains.shape[1]
    power = np.abs(np.fft.rfft(chains - chains.mean(axis=1, keepdims=True), 2 * length)) ** 2
    covariance = np.fft.irfft(power.mean(axis=0))[: length // 2 * 2] / (length - 1)
    pairs = (1 - (within - covariance) / overall).reshape(-1, 2).sum(axis=1)
    time = 2 * np.minimum.accumulate(pairs[np.logical_and.accumulate(pairs > 0)]).sum() - 1
    return float(chains.size / max(time, 1))
