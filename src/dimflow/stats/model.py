"""A linear model with a random intercept for each subject, and tests that allow for unequal variances and few subjects.

The tests are Hotelling's, on the CR2 sandwich (Pustejovsky and Tipton 2018). For two balanced conditions that is the
paired t test, and for two groups Welch's.
"""

from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import stats
from statsmodels.regression.linear_model import OLS

from dimflow.core.arrays import FloatArray

TOO_FEW, ALIASED = "too few subjects", "not estimable"


class Term(NamedTuple):
    name: str
    # Which way a single coefficient points.
    contrast: str
    columns: FloatArray
    # Turns a coefficient into the change across the term's range: 2 SD for a score.
    reach: float


def _coded(name: str, values: pd.Series) -> Term:
    """So that each term is an average over the other factors, and at the mean of the scores."""
    if pd.api.types.is_numeric_dtype(values):
        return Term(
            name, f"per unit of {name}", (values - values.mean()).to_numpy()[:, None], 2 * values.std()
        )
    codes, levels = pd.factorize(values)
    columns = np.vstack([np.eye(len(levels) - 1), -np.ones(len(levels) - 1)])[codes] / 2
    return Term(name, " - ".join(levels) * (len(levels) == 2), columns, 1)


def _crossed(a: Term, b: Term) -> Term:
    columns = (a.columns[:, :, None] * b.columns[:, None]).reshape(len(a.columns), -1)
    contrast = f"({a.contrast}) x ({b.contrast})" * bool(a.contrast and b.contrast)
    return Term(f"{a.name}:{b.name}", contrast, columns, a.reach * b.reach)


def _terms(labels: pd.DataFrame, factors: Sequence[str], covariates: Sequence[str]) -> Iterator[Term]:
    """Covariates come first, so that a factor which only repeats one is found out."""
    yield from (_coded(name, labels[name]) for name in covariates)
    coded = [_coded(name, labels[name]) for name in factors]
    for order in range(1, len(coded) + 1):
        yield from (reduce(_crossed, own) for own in combinations(coded, order))


class Model:
    """`labels` has a row for each item. Items of one subject with the same labels are averaged."""

    def __init__(
        self, labels: pd.DataFrame, subjects: pd.Series, factors: Sequence[str], covariates: Sequence[str]
    ):
        self.cells = (
            labels.groupby([subjects, *(labels[name] for name in labels)], sort=False).ngroup().to_numpy()
        )
        first = np.unique(self.cells, return_index=True)[1]
        self.subjects = pd.factorize(subjects.iloc[first])[0]
        self.members = np.eye(self.subjects.max() + 1)[self.subjects]
        self.terms, self.places = list(_terms(labels.iloc[first], factors, covariates)), {}
        # Subjects with the same levels of the factors that never change within one.
        steady = [
            name
            for name in factors
            if not pd.api.types.is_numeric_dtype(labels[name])
            and labels[name].groupby(subjects).nunique().max() == 1
        ]
        people = labels.groupby(subjects, sort=False).first()
        self.groups = people.groupby(steady).ngroup().to_numpy() if steady else np.zeros(len(people), int)
        self.design = np.ones((len(first), 1))
        for term in self.terms:
            wider = np.hstack([self.design, term.columns])
            if (
                term.columns.size
                and np.linalg.matrix_rank(wider / np.abs(wider).max(axis=0).clip(1e-300)) == wider.shape[1]
            ):
                self.places[term.name], self.design = slice(self.design.shape[1], wider.shape[1]), wider

    def _means(self, values: FloatArray) -> FloatArray:
        return ((self.members / self.members.sum(axis=0)).T @ values)[self.subjects]

    def _shrinkage(self, y: FloatArray) -> tuple[FloatArray, float]:
        """The share of each subject's mean whose removal leaves independent errors, and the SD of one observation."""
        sizes, total = self.members.sum(axis=0)[self.subjects], OLS(y, self.design).fit()
        inner = self.design - self._means(self.design)
        inner = inner[:, np.abs(inner).max(axis=0) > 1e-9 * np.abs(self.design).max(axis=0)]
        weights, _, rank, _ = np.linalg.lstsq(inner, y - self._means(y))
        freedom, variance = len(y) - self.members.shape[1] - rank, total.ssr / max(total.df_resid, 1)
        error = np.sum((y - self._means(y) - inner @ weights) ** 2) / freedom if freedom > 0 else variance
        ratio = min(max(variance / error - 1, 0), 1e4) if error > 0 else 1e4 * bool(variance)
        return 1 - (1 + sizes * ratio) ** -0.5, variance**0.5

    def tests(self, values: Any) -> list[dict[str, Any]]:
        """A row for each term, from a value for each item."""
        y = np.bincount(self.cells, values) / np.bincount(self.cells)
        shrink, spread = self._shrinkage(y)
        design = self.design - shrink[:, None] * self._means(self.design)
        fit = OLS(y - shrink * self._means(y), design).fit()
        bread = fit.normalized_cov_params
        # Each row's part in each coefficient, enlarged for what the fit has taken from its subject's residuals.
        parts = design @ bread
        for own in (np.flatnonzero(column) for column in self.members.T):
            left, axes = np.linalg.eigh(np.eye(len(own)) - parts[own] @ design[own].T)
            parts[own] = (
                axes * np.where(left > 1e-9, np.abs(left).clip(1e-9) ** -0.5, 0) @ axes.T @ parts[own]
            )
        rows = []
        for term in self.terms:
            row = {"term": term.name, "contrast": term.contrast, "subjects": self.members.shape[1]}
            if (at := self.places.get(term.name)) is None:
                rows.append(row | {"verdict": ALIASED})
                continue
            effect, scores = fit.params[at], self.members.T @ (parts[:, at] * fit.resid[:, None])
            size = effect[0] if len(effect) == 1 else np.ptp([*effect, -effect.sum()]) / 2
            row |= {"size": size * term.reach, "estimate": effect[0] if len(effect) == 1 else np.nan}
            freedom = self._freedom(parts[:, at], scores, design, bread, bread[at, at])
            rows.append(
                row
                | _tested(
                    effect,
                    scores.T @ scores,
                    freedom,
                    spread / term.reach,
                    1e-9 * np.abs(y).max() / term.reach,
                )
            )
        return rows

    def _freedom(
        self,
        parts: FloatArray,
        scores: FloatArray,
        design: FloatArray,
        bread: FloatArray,
        variance: FloatArray,
    ) -> float:
        """Of the Wishart distribution that scatters as the sandwich does. Zero if one subject decides the term."""
        standard, count = np.linalg.inv(np.linalg.cholesky(variance)).T, len(variance)
        parts = parts @ standard
        own = np.einsum("ni,ns,nt->ist", self.members, parts, parts, optimize=True)
        fitted = np.stack(
            [self.members.T @ (part[:, None] * design) for part in parts.T], axis=1
        ) @ np.linalg.cholesky(bread)
        itself = own - fitted @ fitted.mT
        shares = np.trace(itself, axis1=1, axis2=2)
        if shares.sum() < 0.99 * count:
            return 0
        # As in Welch's test, each group counts with its own variance.
        found = np.bincount(self.groups, np.sum((scores @ standard) ** 2, axis=1))
        if found.all():
            sizes = (found / np.bincount(self.groups, shares).clip(1e-12))[self.groups, None, None]
            standard = np.linalg.inv(np.linalg.cholesky((sizes * itself).sum(axis=0)))
            fitted, itself = standard @ fitted * np.sqrt(sizes), standard @ itself @ standard.T * sizes
        scatter = 0.0
        for at, one in enumerate(fitted):
            products = -one @ fitted.mT
            products[at] = itself[at]
            scatter += np.sum(products * products.mT) + np.sum(np.trace(products, axis1=1, axis2=2) ** 2)
        return count * (count + 1) / scatter


def _tested(
    effect: FloatArray, variance: FloatArray, freedom: float, spread: float, nothing: float
) -> dict[str, Any]:
    count = len(effect)
    if (lower := freedom - count + 1) < 0.99:
        return {"verdict": TOO_FEW}
    # A measure may be the same in every subject, as the rank often is.
    f = (
        effect
        @ np.linalg.solve(variance + (nothing**2 or 1) * np.eye(count), effect)
        * lower
        / (freedom * count)
    )
    row = {
        "f": f,
        "df_term": count,
        "df_error": lower,
        "p": stats.f.sf(f, count, lower),
        "partial_eta2": f * count / (f * count + lower),
    }
    if count == 1:
        reach = stats.t.ppf(0.975, lower) * variance[0, 0] ** 0.5
        row |= {
            "ci_low": effect[0] - reach,
            "ci_high": effect[0] + reach,
            "d": effect[0] / spread if spread else np.nan,
        }
    return row
