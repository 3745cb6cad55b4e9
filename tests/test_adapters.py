"""dimflow in scikit-learn, in a loss and in a notebook."""

import pytest
import torch
from made_up import cloud
from sklearn.utils.estimator_checks import check_estimator

import dimflow

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def test_scikit_learn_and_gradients(rng):
    check_estimator(dimflow.IntrinsicDimension(), on_skip=None)
    points = cloud(0, 60, 3, 4)
    assert (
        dimflow.IntrinsicDimension("tle", k=9).fit(points).dimension_
        == dimflow.estimate(points, "tle", 9)["id"][0]
    )
    tensor = torch.tensor(points, requires_grad=True)
    for name, loss in ("mle", dimflow.differentiable_mle), ("twonn", dimflow.differentiable_twonn):
        assert loss(tensor).item() == pytest.approx(dimflow.estimate(points, name, 20, screen=False)["id"][0])
        assert torch.autograd.gradcheck(loss, tensor)


def test_results_show_themselves():
    points = cloud(0, 400, 3, 8)
    for result in (
        *(
            one(points)
            for one in (
                dimflow.dimension,
                dimflow.twonn,
                dimflow.scale_dependence,
                dimflow.correlation_dimension,
            )
        ),
        *(
            one(points)
            for one in (
                dimflow.pca_dimension,
                dimflow.null_estimates,
                dimflow.sample_size_curve,
                dimflow.shuffle_null,
            )
        ),
        dimflow.local_table(points),
        dimflow.class_dimensions(points, points[:, 0] > 0),
        dimflow.region_dimensions(points, {"a": range(4), "b": range(4, 8)}),
        dimflow.window_dimensions(points, 100),
        dimflow.time_course(points.reshape(10, 40, 8)),
        dimflow.layer_dimensions(points, torch.nn.Linear(8, 4)),
    ):
        assert "<" in result._repr_html_()
        assert result.plot()._repr_png_().startswith(b"\x89PNG")
