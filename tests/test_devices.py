"""A GPU cannot give a wrong answer or stop a run. Its faults are injected, into CPU tensors where there is none."""

import numpy as np
import pytest
import torch
from made_up import cloud

import dimflow
from dimflow.core.errors import DeviceWarning
from dimflow.embed.batches import embed_all
from dimflow.embed.images import ImageModel

DEVICE = torch.device("cuda" if torch.cuda.is_available() else "cpu")
POINTS = cloud(0, 1500, 8, 40)


def ids(device):
    return dimflow.estimate(POINTS, ["mle", "tle"], 20, device=device)["id"]


def failing(error):
    def fail(*_, **__):
        raise error

    return fail


def test_a_callers_autocast_changes_no_neighbour():
    with torch.autocast(DEVICE.type, torch.bfloat16):
        found = dimflow.neighbors(POINTS, 20, device=DEVICE)
    np.testing.assert_array_equal(found[1], dimflow.neighbors(POINTS, 20, device="cpu")[1])


@pytest.mark.parametrize(
    ("name", "fault", "said"),
    [
        (
            "addmm",
            failing(RuntimeError("CUDA error: no kernel image is available")),
            "search .* no kernel image",
        ),
        ("addmm", failing(torch.OutOfMemoryError("CUDA out of memory")), "search .* out of memory"),
        (
            "addmm",
            lambda *given, real=torch.addmm, **more: real(*given, **more).flip(0),
            "search .* other results",
        ),
        ("addcmul", failing(NotImplementedError("no such operator")), "TLE .* no such operator"),
        ("addcmul", lambda *given, real=torch.addcmul: real(*given) * 1.1, "TLE .* other results"),
    ],
)
def test_the_engine_falls_back_and_says_so(monkeypatch, name, fault, said):
    expected = ids("cpu")
    monkeypatch.setattr(torch, name, fault)
    with pytest.warns(DeviceWarning, match=said):
        np.testing.assert_allclose(ids(DEVICE), expected, rtol=1e-6)


def test_the_engine_shrinks_its_tiles_first(monkeypatch):
    real, tiles = torch.addmm, []

    def cramped(norms, rows, *others, **options):
        tiles.append(len(rows))
        if len(rows) > 100:
            raise torch.OutOfMemoryError("CUDA out of memory")
        return real(norms, rows, *others, **options)

    monkeypatch.setattr(torch, "addmm", cramped)
    np.testing.assert_allclose(ids(DEVICE), ids("cpu"), rtol=1e-6)
    assert tiles[0] > 100 >= tiles[-1]


@pytest.fixture
def embedding(tiny_clip, rng):
    images = rng.integers(256, size=(40, 8, 8, 3), dtype=np.uint8)
    return images, embed_all(ImageModel(tiny_clip, None, torch.device("cpu")), images)


def test_a_model_shrinks_its_batches(tiny_clip, embedding):
    def cramped(_module, _inputs, output):
        if len(output.image_embeds) > 5:
            raise torch.OutOfMemoryError("CUDA out of memory")

    model = ImageModel(tiny_clip, None, DEVICE)
    model.network.register_forward_hook(cramped)
    np.testing.assert_allclose(embed_all(model, embedding[0]), embedding[1], atol=1e-4)
    assert model.batch <= 5


def test_a_model_leaves_a_device_that_fails(tiny_clip, embedding, monkeypatch):
    model, real = ImageModel(tiny_clip, None, torch.device("cpu")), torch.nn.Module.to
    model.device, model.trusted = torch.device("cuda"), False
    no_kernel = failing(RuntimeError("CUDA error: no kernel image is available"))
    monkeypatch.setattr(
        torch.nn.Module, "to", lambda self, to: (no_kernel if to.type == "cuda" else real)(self, to)
    )
    with pytest.warns(DeviceWarning, match="model ran on the CPU, because cuda failed"):
        np.testing.assert_allclose(embed_all(model, embedding[0]), embedding[1], atol=1e-4)


def test_a_model_leaves_a_device_that_is_wrong(tiny_clip, embedding):
    model = ImageModel(tiny_clip, None, torch.device("cpu"))
    model.trusted = False
    # As some faults do, this one comes only with a full batch.
    model.network.visual_projection.register_forward_hook(
        lambda _module, _inputs, output: output.flip(1) if len(output) > 4 and not model.trusted else output
    )
    with pytest.warns(DeviceWarning, match="other results than the CPU"):
        np.testing.assert_allclose(embed_all(model, embedding[0]), embedding[1], atol=1e-4)


def test_a_model_runs_without_tf32_or_the_callers_autocast(tiny_clip, embedding):
    model, seen, before = ImageModel(tiny_clip, None, DEVICE), set(), torch.backends.cudnn.conv.fp32_precision
    model.network.register_forward_hook(lambda *_: seen.add(torch.backends.cudnn.conv.fp32_precision))
    with torch.autocast(DEVICE.type, torch.bfloat16):
        np.testing.assert_allclose(embed_all(model, embedding[0]), embedding[1], atol=1e-4)
    assert (seen, torch.backends.cudnn.conv.fp32_precision) == ({"ieee"}, before)
