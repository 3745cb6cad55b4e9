"""A scikit-learn estimator."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils.validation import validate_data

from dimflow.analyses.dimension.estimate import dimension
from dimflow.analyses.measure import cells, measure
from dimflow.inputs import as_sample, warn


class IntrinsicDimension(BaseEstimator):
    """`fit(X)` sets `dimension_`. `estimator` is any of dimflow's names, or 'dimension', which also sets `range_`.

    With fewer than k + 1 points, k is lowered to `k_` with a warning.
    """

    def __init__(
        self,
        estimator: str = "mle",
        k: int = 20,
        *,
        metric: str = "euclidean",
        temporal: str = "none",
        screen: bool = True,
        queries: int | None = None,
        random_state: int | None = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.estimator, self.k, self.metric, self.temporal = estimator, k, metric, temporal
        self.screen, self.queries, self.random_state, self.n_jobs = screen, queries, random_state, n_jobs

    def fit(self, X: Any, y: Any = None) -> Self:
        points = validate_data(self, X, dtype=[np.float64, np.float32], ensure_min_samples=3)
        options: Any = {key: getattr(self, key) for key in ("metric", "temporal", "screen", "queries")}
        sample = as_sample(
            points, seed=self.random_state or 0, threads=None if self.n_jobs == -1 else self.n_jobs, **options
        )
        if self.estimator == "dimension":
            found = dimension(sample)
            self.dimension_, self.range_ = found.id, (found.low, found.high)
            return self
        [(_, k)] = cells(self.estimator, self.k)
        self.k_ = k and min(k, sample.most_neighbors)
        if self.k_ != k:
            warn([f"k was lowered to {self.k_}, since there are only {len(sample.rows)} distinct points"])
        self.dimension_ = float(measure(sample, cells(self.estimator, self.k_ or self.k))[0])
        return self
