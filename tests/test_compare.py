"""Two representations compared."""

import numpy as np
import pandas as pd
import pytest
from made_up import cloud
from scipy.spatial.distance import cdist
from scipy.stats import rankdata

import dimflow

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def test_compare_against_its_definitions(rng):
    a = cloud(0, 300, 4, 9)
    b = np.tanh(a[:, :3]) + 0.1 * rng.normal(size=(300, 3))
    ranks_a, ranks_b = (rankdata(cdist(own, own), axis=1) - 1 for own in (a, b))
    centring = np.eye(300) - 1 / 300

    def cka(x, y):
        first, second = (centring @ own @ own.T @ centring for own in (x, y))
        return np.vdot(first, second) / np.linalg.norm(first) / np.linalg.norm(second)

    expected = [
        (((ranks_a <= 30) & (ranks_b <= 30)).sum() - 300) / 9000,
        ranks_b[ranks_a == 1].mean() / 150,
        ranks_a[ranks_b == 1].mean() / 150,
        cka(a, b),
    ]
    np.testing.assert_allclose(dimflow.compare(a, b).iloc[0], expected)
    np.testing.assert_allclose(
        dimflow.compare(pd.DataFrame(a), pd.DataFrame(b).sample(frac=1, random_state=0)).iloc[0], expected
    )
    labels = np.digitize(a[:, 0], [-1, 1])
    assert dimflow.compare(a, labels)["cka"][0] == pytest.approx(cka(a, np.eye(3)[labels]))
    with pytest.raises(ValueError, match="do not pair"):
        dimflow.compare(a, b[1:])
