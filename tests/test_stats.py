import numpy as np
import pandas as pd
import pytest
from scipy import stats

from dimflow.paper.claims import CONTRASTS, judge_contrast
from dimflow.stats.paired import compare
from dimflow.stats.reliability import icc
from dimflow.stats.spread import bootstrap
from dimflow.stats.wilcoxon import family
from dimflow.study.config import PaperRoles


def cohort(rng, subjects, noise=0.05, **shifts):
    own = rng.normal(10, 2, subjects)
    return pd.DataFrame(
        {name: own + shift + rng.normal(0, noise, subjects) for name, shift in shifts.items()}
    )


def test_effects_against_scipy(rng):
    a, b = cohort(rng, 12, 1, a=1, b=0).to_numpy().T
    found, t_test = compare(a, b, 0.05), stats.ttest_rel(a, b)
    assert (found["ci_low"], found["ci_high"]) == pytest.approx(t_test.confidence_interval())
    shares = stats.nct.cdf(t_test.statistic, 11, np.array([found["dz_low"], found["dz_high"]]) * np.sqrt(12))
    assert shares == pytest.approx([0.975, 0.025], abs=3e-4)
    assert found["rank_biserial"] == pytest.approx(1 - 2 * stats.wilcoxon(a, b).statistic / 78)


def test_verdicts_corrections_and_missing_subjects(rng):
    wide = cohort(rng, 10, rest=0, same=0, higher=3)
    wide.loc[0, "higher"] = np.nan
    same, higher, _ = family(wide, 0.05, 0.05)
    assert (same["verdict"], higher["verdict"]) == ("equivalent", "different")
    assert (higher["subjects"], higher["subjects_missing"]) == (9, 1)
    assert [higher[key] for key in ("p", "p_bonferroni", "p_holm", "p_fdr")] == pytest.approx(
        np.array([1, 3, 3, 1.5]) / 256
    )


def test_not_significant_is_not_equal(rng):
    assert family(cohort(rng, 10, 3, a=0, b=0), 0.05, 0.05)[0]["verdict"] == "inconclusive"
    assert family(cohort(rng, 5, a=0, b=9), 0.05, 0.05)[0]["verdict"] == "too few subjects"
    assert (
        family(pd.DataFrame({"a": [1, None], "b": [None, 2]}), 0.05, 0.05)[0]["verdict"] == "too few subjects"
    )
    assert family(cohort(rng, 8, 0, a=0, b=0), 0.05, 0.05)[0]["p"] == 1


def test_equivalence_holds_its_error_rate_at_the_margin(rng):
    passes = [
        compare(10.25 + rng.normal(0, 0.3, 20), np.full(20, 9.75), 0.05)["p_equivalence"] < 0.05
        for _ in range(400)
    ]
    assert 0.02 < np.mean(passes) < 0.08


def test_icc_against_shrout_and_fleiss():
    ratings = np.array([[9, 2, 5, 8], [6, 1, 3, 2], [8, 4, 6, 8], [7, 1, 2, 6], [10, 5, 6, 9], [6, 2, 4, 7]])
    assert list(icc(ratings).values()) == pytest.approx([0.290, 0.019, 0.761], abs=1e-3)


def test_halving_every_dimension_is_not_more_uniform():
    raw = np.array([10.0, 11, 12, 14, 18, 22, 26])
    sd, cv = bootstrap(raw, raw / 2, 0)
    assert sd["change_high"] < 0
    assert cv["change"] == pytest.approx(0)
    assert bootstrap(raw, 10 + raw / 50, 0)[1]["change_high"] < 0


@pytest.mark.parametrize(
    ("subjects", "shifts", "expected"),
    [
        (12, {"eyesclosed": 0, "eyesopen": 2, "memory": 0}, [True, True, True, None]),
        (12, {"eyesopen": 0, "eyesclosed": 2, "memory": 0}, [False, False, False, None]),
        (4, {"eyesopen": 2, "eyesclosed": 0, "memory": 0}, [None] * 4),
    ],
)
def test_claims_follow_the_numbers(rng, subjects, shifts, expected):
    cell = pd.DataFrame(family(cohort(rng, subjects, **shifts), 0.05, 0.05))
    judged = [judge_contrast(contrast, cell, PaperRoles().model_dump(), 0.05) for contrast in CONTRASTS]
    assert [judgement and judgement[0] for judgement in judged] == expected
