"""The dimension of a plain module's layers."""

from collections import OrderedDict
from copy import deepcopy

import numpy as np
import pytest
import torch
from sklearn.datasets import load_digits

import dimflow
from dimflow.analyses.axis import on_one_axis
from dimflow.analyses.layers import Profiling, profile
from dimflow.embed.given import model_and_stimuli
from dimflow.embed.settings import Embedding
from dimflow.inputs import as_sample

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def test_a_module_is_measured_by_name_exactly_and_left_as_it_was(tmp_path):
    torch.manual_seed(0)
    parts = {"conv": torch.nn.Conv2d(1, 60, 3), "norm": torch.nn.BatchNorm2d(60), "relu": torch.nn.ReLU(True)}
    module = torch.nn.Sequential(
        OrderedDict(
            parts | {"flat": torch.nn.Flatten(), "drop": torch.nn.Dropout(), "fc": torch.nn.Linear(2160, 10)}
        )
    )
    module.drop.eval()
    images, before = torch.tensor(load_digits().images[:300, None]).float(), deepcopy(module)
    loader = torch.utils.data.DataLoader(
        torch.utils.data.TensorDataset(images, torch.zeros(300)), 64, shuffle=True
    )
    table = dimflow.layer_dimensions(
        images, module, layers=["norm", "fc"], save=tmp_path / "a.npz", compare=True
    )
    np.testing.assert_allclose(
        dimflow.layer_dimensions(loader, module, layers=["norm", "fc"])["id"], table["id"], rtol=1e-4
    )
    assert [one.training for one in module.modules()] == [one.training for one in before.modules()]
    torch.testing.assert_close(module.state_dict(), before.state_dict())
    assert not module.norm._forward_hooks
    expected = before.eval()[:2](images).flatten(1).detach()
    np.testing.assert_allclose(np.load(tmp_path / "a.npz")["norm"], expected, atol=1e-4)
    assert table["layer"].tolist() == ["norm", "fc"]
    assert table["id"][0] == pytest.approx(dimflow.estimate(expected, "mle", 20)["id"][0], rel=1e-4)
    assert table["cka"][0] == pytest.approx(dimflow.compare(expected, before(images))["cka"][0], rel=1e-4)
    cramped = dimflow.layer_dimensions(images, module, layers=["norm", "fc"], gigabytes=1e-4, untrained=True)
    assert cramped["sketched"].tolist() == [True, False] * 2
    assert cramped["id"][0] == pytest.approx(table["id"][0], rel=0.1)
    with pytest.raises(ValueError, match="no layer 'nrom'. Did you mean 'norm'"):
        dimflow.layer_dimensions(images, module, layers="nrom")


@pytest.mark.parametrize("units", [None, 30])
def test_a_wide_layer_stands_on_the_axis_by_its_own_units(units):
    torch.manual_seed(0)
    module, inputs = torch.nn.Sequential(torch.nn.Linear(4, 3000), torch.nn.Tanh()), torch.randn(200, 4)
    network, stimuli, _ = model_and_stimuli(inputs, module, Embedding(""), "auto", "data", False)
    axis = {"n": 150, "units": units}
    table = profile(network, stimuli, None, Profiling(layers=["1"], axis=axis), "cpu", None, None)
    [found] = table.attrs["axis"]
    [direct] = on_one_axis(as_sample(module(inputs).detach().numpy()), **axis).to_dict("records")
    assert found["units"] == direct["units"] == (units or 3000)
    for name in "id", "shuffled", "dimension":
        assert found[name] == pytest.approx(direct[name], rel=0.15)
