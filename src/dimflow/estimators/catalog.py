"""Every estimator's name. Nothing here imports one, so each keeps its own cache key and start-up cost."""

from typing import NamedTuple

from dimflow.core.errors import InputError, suggestion


class Entry(NamedTuple):
    title: str
    # In this package. It has `local` and `pool`, or else a function with the estimator's name.
    module: str
    # None for an estimator that has no k.
    least_k: int | None
    described: str
    # Quick enough to repeat on dozens of resamples.
    resampled: bool = False


def _borrowed(title: str, least_k: int | None) -> Entry:
    return Entry(title, "borrowed", least_k, f"{title} as implemented in scikit-dimension (Bac et al., 2021)")


_MLE = "the maximum likelihood estimator (MLE; Levina and Bickel, 2004)"
_TWONN = "TwoNN (Facco et al., 2017)"
ESTIMATORS = {
    "mle": Entry("MLE", "mle", 2, f"{_MLE}, averaged arithmetically over points", True),
    "mle_harmonic": Entry("MLE, harmonic", "mle_harmonic", 2, f"{_MLE}, pooled by the harmonic mean", True),
    "mle_unbiased": Entry(
        "MLE, k - 2", "mle_unbiased", 3, f"{_MLE} with k - 2, pooled by the harmonic mean", True
    ),
    "mom": Entry("MOM", "mom", 2, "the method of moments (MOM; Amsaleg et al., 2018)", True),
    "tle": Entry("TLE", "tle", 2, "the tight local estimator (TLE; Amsaleg et al., 2019)", True),
    "twonn": Entry("TwoNN", "twonn", None, f"the posterior mean of {_TWONN}", True),
    "twonn_mle": Entry("TwoNN, likelihood", "twonn", None, f"{_TWONN} by maximum likelihood", True),
    "twonn_linear": Entry(
        "TwoNN, linear fit", "twonn", None, f"{_TWONN} by a linear fit to 90% of the ratios", True
    ),
    "gride": Entry("Gride", "gride", 2, "Gride, from neighbours k / 2 and k", True),
    "mada": Entry("MADA", "mada", 2, "the manifold-adaptive estimator (MADA)"),
    "correlation": Entry(
        "Correlation", "correlation", None, "the correlation dimension (Grassberger and Procaccia, 1983)"
    ),
    "pca": Entry(
        "PCA, 95%", "projective", None, "the number of principal components that hold 95% of the variance"
    ),
    "participation_ratio": Entry("Participation ratio", "projective", None, "the participation ratio"),
    "participation_ratio_rows": Entry(
        "PR, corrected for rows",
        "projective",
        None,
        "the participation ratio, corrected for sampled rows (Chun et al., 2025)",
    ),
    "participation_ratio_corrected": Entry(
        "PR, corrected",
        "projective",
        None,
        "the participation ratio, corrected for sampled rows and columns (Chun et al., 2025)",
    ),
    "fci": Entry("FCI", "fci", None, "the full correlation integral (FCI; Erba et al., 2019)"),
    "local_fci": Entry("Local FCI", "fci", None, "the mode of local FCI (Fadanni et al.)"),
    "abide": Entry("ABIDE", "abide", None, "the adaptive binomial estimator (ABIDE; Di Noia et al., 2024)"),
    "lpca": _borrowed("lPCA", None),
    "ess": Entry("ESS", "ess", 3, "the expected simplex skewness (ESS; Johnsson et al., 2015)"),
    "danco": Entry("DANCo", "danco", 3, "DANCo (Ceruti et al., 2014)"),
    "fishers": _borrowed("FisherS", None),
    "mind_ml": _borrowed("MiND_ML", 2),
    "ph": Entry("PH", "ph", None, "the dimension of persistent homology (PH; Adams et al., 2020)"),
}
# A job for one of these modules need not prepare the points.
NEED_ONLY_DISTANCES = {"mle", "mle_harmonic", "mle_unbiased", "mom", "mada", "twonn", "gride"}
# These take no average over queries.
ON_ALL_POINTS = {
    "correlation",
    "pca",
    "participation_ratio",
    "lpca",
    "fishers",
    "mind_ml",
    "participation_ratio_rows",
    "participation_ratio_corrected",
    "fci",
    "local_fci",
    "abide",
    "ph",
}
DEFAULT_ESTIMATORS = ("mle", "mom", "tle")
DEFAULT_K = tuple(range(10, 101, 10))


def checked_name(name: str, ks: list[int]) -> str:
    """The catalogue's spelling of an estimator that accepts every k given."""
    key = name.lower()
    if key == "knn":
        raise InputError(
            "the estimator 'knn' was removed, since it reads 15 for a Swiss roll. Use 'ph' or 'mle'."
        )
    if key not in ESTIMATORS:
        raise InputError(f"unknown estimator '{name}'. {suggestion(name, ESTIMATORS)}")
    if min(ks) < (least := ESTIMATORS[key].least_k or 0):
        raise InputError(f"k = {min(ks)} is too small for {key}. Use k of at least {least}.")
    return key


def ks_for(name: str, ks: list[int]) -> list[int] | list[None]:
    return ks if ESTIMATORS[name].least_k else [None]


def require_queried(names: list[str], queries: int | None) -> None:
    if queries is not None and ON_ALL_POINTS.issuperset(names):
        raise InputError(
            f"'queries' does not apply to {', '.join(names)}, which take every point. Remove it."
        )
