"""Compare two conditions measured in the same subjects."""

from functools import cache

import numpy as np
from scipy import optimize, stats
from scipy.special import ndtr

from dimflow.core.arrays import FloatArray


def signed_rank_p(differences: FloatArray, alternative: str = "two-sided") -> float:
    return float(stats.wilcoxon(differences, alternative=alternative).pvalue) if differences.any() else 1.0


def compare(a: FloatArray, b: FloatArray, relative_margin: float) -> dict[str, float]:
    """Wilcoxon's test of a - b, effect sizes with 95% intervals, and two one-sided tests of equivalence."""
    differences, n = a - b, len(a)
    mean, sd = differences.mean(), differences.std(ddof=1)
    reach = stats.t.ppf(0.975, n - 1) * sd / np.sqrt(n)
    margin = relative_margin * (a.mean() + b.mean()) / 2
    ranks = stats.rankdata(np.abs(differences[differences != 0]))
    return {
        "mean_a": a.mean(),
        "mean_b": b.mean(),
        "a_higher": int((differences > 0).sum()),
        "difference": mean,
        "ci_low": mean - reach,
        "ci_high": mean + reach,
        **(_standardised(mean / sd, n) if sd > 1e-9 * abs(mean) else {}),
        "rank_biserial": (ranks @ np.sign(differences[differences != 0])) / max(ranks.sum(), 1),
        "p": signed_rank_p(differences),
        "margin": margin,
        "p_equivalence": max(
            signed_rank_p(differences + margin, "greater"), signed_rank_p(differences - margin, "less")
        ),
    }


@cache
def _sample_scales(n: int) -> FloatArray:
    return stats.chi.ppf((np.arange(2000) + 0.5) / 2000, n - 1) / np.sqrt(n - 1)


def _standardised(dz: float, n: int) -> dict[str, float]:
    """Cohen's d_z, with the interval that inverts the noncentral t distribution."""
    t = dz * np.sqrt(n)
    limit = 5 * abs(t) + 10

    def bound(share: float) -> float:
        # P(T <= t) is the mean of Phi(t s - shift) over the sample's scale s. SciPy's nct gives NaN in the far tails.
        shift = optimize.brentq(
            lambda shift: ndtr(t * _sample_scales(n) - shift).mean() - share, -limit, limit
        )
        return shift / np.sqrt(n)

    return {"dz": dz, "dz_low": bound(0.975), "dz_high": bound(0.025)}
