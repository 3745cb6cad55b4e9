import shutil
from pathlib import Path

import numpy as np
import pytest
import torch
import transformers
from huggingface_hub import snapshot_download
from PIL import Image
from safetensors.torch import load_file, save_file
from sklearn.datasets import load_digits, load_sample_image

import dimflow
from dimflow.embed.architectures import ARCHITECTURES
from dimflow.embed.batches import embed_all
from dimflow.embed.images import ImageModel
from dimflow.kernels.devices import torch_device
from dimflow.kinds.images.pixels import as_images

DEVICE = torch_device("auto")


def photographs(height, width, grey=False):
    photo = load_sample_image("china.jpg")
    crops = np.array([photo[40 * at :, 70 * at :][:height, :width] for at in range(3)])
    return crops[..., :1] if grey else crops


def assert_matches(folder, image_size, images, forward, **sizes):
    processor = transformers.AutoImageProcessor.from_pretrained(folder, backend="pil", **sizes)
    pictures = [Image.fromarray(image.squeeze()).convert("RGB") for image in images]
    with torch.no_grad():
        expected = forward(processor(pictures, return_tensors="pt")["pixel_values"]).flatten(1)
    found = torch.tensor(embed_all(ImageModel(folder, image_size, DEVICE), images))
    assert torch.cosine_similarity(found, expected).min() > 0.9999
    assert (found - expected).norm() < 0.01 * (expected - expected.mean(0)).norm()


def hub_model(name):
    try:
        return Path(snapshot_download(name, allow_patterns=["*config.json", "model.safetensors"]))
    except OSError:
        pytest.skip(f"{name} cannot be downloaded")


@pytest.mark.parametrize("shape", [(28, 28, True), (32, 32), (101, 150), (200, 77)])
def test_clip_gives_its_projected_embedding(tiny_clip, shape):
    clip = transformers.CLIPModel.from_pretrained(tiny_clip)
    assert_matches(
        tiny_clip, None, photographs(*shape), lambda pixels: clip.get_image_features(pixels).pooler_output
    )


def test_clip_at_another_size(tiny_clip):
    clip = transformers.CLIPModel.from_pretrained(tiny_clip)

    def forward(pixels):
        return clip.get_image_features(pixels, interpolate_pos_encoding=True).pooler_output

    assert_matches(tiny_clip, 32, photographs(40, 50), forward, size={"shortest_edge": 32}, crop_size=32)


@pytest.mark.parametrize(
    ("name", "image_size", "sizes"),
    [
        ("facebook/dinov2-small", None, {}),
        ("facebook/dinov2-small", 112, {"size": {"shortest_edge": 128}, "crop_size": 112}),
        ("microsoft/resnet-50", None, {}),
        ("microsoft/resnet-50", 96, {"size": {"shortest_edge": 96}}),
    ],
)
def test_real_weights(name, image_size, sizes):
    folder = hub_model(name)
    network = transformers.AutoModel.from_pretrained(folder)
    assert_matches(
        folder, image_size, photographs(64, 90), lambda pixels: network(pixels).pooler_output, **sizes
    )


def test_vit_gives_its_class_token(tmp_path):
    config = transformers.ViTConfig(
        hidden_size=32, intermediate_size=32, num_hidden_layers=2, num_attention_heads=2, image_size=48
    )
    classifier = transformers.ViTForImageClassification(config).eval()
    classifier.save_pretrained(tmp_path)
    transformers.ViTImageProcessorPil(size=48).save_pretrained(tmp_path)
    assert_matches(
        tmp_path, None, photographs(30, 70), lambda pixels: classifier.vit(pixels).last_hidden_state[:, 0]
    )


def test_incomplete_weights_are_refused(tiny_clip, tmp_path):
    weights = shutil.copytree(tiny_clip, tmp_path / "model") / "model.safetensors"
    save_file(
        {name: tensor for name, tensor in load_file(weights).items() if "visual_projection" not in name},
        weights,
    )
    with pytest.raises(ValueError, match="would be left random"):
        ImageModel(weights.parent, None, DEVICE)
    weights.write_bytes(weights.read_bytes()[:5000])
    with pytest.raises(ValueError, match="whole weights"):
        ImageModel(weights.parent, None, DEVICE)


def test_pickled_code_in_weights_is_not_run(tiny_clip, tmp_path):
    class Trap:
        def __reduce__(self):
            return Path.touch, (tmp_path / "ran",)

    folder = shutil.copytree(tiny_clip, tmp_path / "model", ignore=shutil.ignore_patterns("*.safetensors"))
    torch.save({"weight": Trap()}, folder / "pytorch_model.bin")
    with pytest.raises(ValueError, match="does not hold an image model"):
        ImageModel(folder, None, DEVICE)
    assert not (tmp_path / "ran").exists()


def test_floats_files_and_bytes_embed_alike(tiny_clip, tmp_path):
    images, model = photographs(50, 70), ImageModel(tiny_clip, None, DEVICE)
    for at, image in enumerate(images):
        Image.fromarray(image).save(tmp_path / f"{at}.png")
    expected = embed_all(model, images)
    for form in images / 255, images.transpose(0, 3, 1, 2).astype(np.float32):
        np.testing.assert_array_equal(embed_all(model, as_images(form)), expected)
    np.testing.assert_allclose(
        embed_all(model, as_images(sorted(tmp_path.glob("*.png")))), expected, atol=2e-3
    )


def test_an_interrupted_embedding_resumes(tiny_clip, tmp_path, rng, monkeypatch):
    monkeypatch.setattr("dimflow.embed.batches.SHARD", 10)
    images, model = rng.integers(256, size=(40, 8, 8, 3), dtype=np.uint8), ImageModel(tiny_clip, None, DEVICE)
    whole = embed_all(model, images, tmp_path)
    (tmp_path / "30.npy").unlink()
    (tmp_path / "20.npy").write_bytes((tmp_path / "20.npy").read_bytes()[:200])
    seen = []
    model.network.register_forward_hook(
        lambda _module, _inputs, output: seen.append(len(output.image_embeds))
    )
    np.testing.assert_array_equal(embed_all(model, images, tmp_path), whole)
    assert sum(seen) == 20


def test_layers(tiny_clip, rng):
    digits = load_digits()
    images, labels = (digits.images[:500] * 15).astype(np.uint8), digits.target[:500] % 2
    table = dimflow.layer_dimensions(images, tiny_clip, k=10, labels=labels, seed=1).set_index(
        ["weights", "class", "layer"]
    )["id"]
    assert list(table["trained", "all"].index) == ["input", "0", "1", "2", "output"]
    model = ImageModel(tiny_clip, None, DEVICE)
    assert table["trained", "all", "output"] == pytest.approx(
        dimflow.estimate(embed_all(model, images[..., None]), "mle", 10)["id"][0], rel=1e-3
    )
    assert table["trained", "all", "input"] == pytest.approx(
        dimflow.estimate(model.prepare(images[..., None], DEVICE)["pixel_values"].flatten(1), "mle", 10)[
            "id"
        ][0],
        rel=0.03,
    )
    assert table["untrained", "all", "output"] != table["trained", "all", "output"]
    assert set(table.index.get_level_values("class")) == {"all", "0", "1"}


def test_float16_is_kept_only_where_it_matches(tiny_clip):
    images, model = photographs(40, 40), ImageModel(tiny_clip, None, DEVICE, half=True)
    embed_all(model, images)
    assert model.half
    model.network.visual_projection.weight.data *= 1e6
    assert np.isfinite(embed_all(model, images)).all()
    assert not model.half


SMALL = {"hidden_size": 32, "intermediate_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2}
SMALL |= {"image_size": 32, "patch_size": 8}
STAGES = {"hidden_sizes": [8, 16], "depths": [1, 1], "num_stages": 2}
TYPES = {
    "deit": (SMALL, lambda output: output.last_hidden_state[:, 0]),
    "vit_mae": (SMALL, lambda output: output.last_hidden_state[:, 0]),
    "ijepa": (SMALL, lambda output: output.last_hidden_state.mean(1)),
    "dinov2_with_registers": (SMALL, lambda output: output.pooler_output),
    "siglip_vision_model": (SMALL, lambda output: output.pooler_output),
    "convnext": (STAGES, lambda output: output.pooler_output),
    "convnextv2": (STAGES, lambda output: output.pooler_output),
    "swin": (
        {"image_size": 32, "embed_dim": 8, "depths": [1, 1], "num_heads": [2, 2], "window_size": 4},
        lambda output: output.pooler_output,
    ),
}


def save_model(folder, model_type, settings):
    torch.manual_seed(0)
    config = transformers.AutoConfig.for_model(model_type, **settings)
    # As published, DeiT has a classifier where its pooler would be.
    make = (
        transformers.DeiTForImageClassification
        if model_type == "deit"
        else transformers.AutoModel.from_config
    )
    (network := make(config).eval()).save_pretrained(folder)
    transformers.ViTImageProcessorPil(size=32).save_pretrained(folder)
    return network.base_model


@pytest.mark.parametrize("model_type", TYPES)
def test_each_accepted_type_equals_its_own_forward_pass(tmp_path, model_type):
    assert {*TYPES, "clip_vision_model", "dinov2", "resnet", "vit"} == set(ARCHITECTURES)
    network = save_model(tmp_path, model_type, TYPES[model_type][0])
    network.config.mask_ratio = 0.0
    assert_matches(tmp_path, None, photographs(30, 70), lambda pixels: TYPES[model_type][1](network(pixels)))
    digits = (load_digits().images[:60] * 15).astype(np.uint8)
    first, second = (dimflow.layer_dimensions(digits, tmp_path, k=10)["id"] for _ in range(2))
    np.testing.assert_array_equal(first, second)


def test_a_type_that_was_not_checked_is_refused(tmp_path):
    save_model(tmp_path, "beit", SMALL)
    with pytest.raises(ValueError, match="type 'beit' have not been checked"):
        ImageModel(tmp_path, None, DEVICE)


def test_layers_take_the_metric_and_queries(tiny_clip):
    images, options = (load_digits().images[:300] * 15).astype(np.uint8), {"metric": "cosine", "queries": 50}
    output = dimflow.layer_dimensions(
        images, tiny_clip, k=10, untrained=False, interval=True, **options
    ).iloc[-1]
    points = embed_all(ImageModel(tiny_clip, None, DEVICE), images[..., None])
    expected = dimflow.estimate(points, "mle", 10, interval=True, **options).iloc[0]
    np.testing.assert_allclose(
        *(row[["id", "ci_low"]].astype(float) for row in (output, expected)), rtol=1e-3
    )
