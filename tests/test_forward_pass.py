"""Embeddings of text, sound and timm's models equal each model's own forward pass."""

import numpy as np
import pytest
import soundfile
import torch
import transformers
from PIL import Image
from small_models import assert_alike, hub_model, one_at_a_time, save_sound_model, save_text_model, sentences

import dimflow

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


@pytest.mark.parametrize(
    "name", ["distilbert/distilgpt2", "google-bert/bert-base-uncased", "llama", "roberta", "t5", "fnet"]
)
def test_texts_equal_the_models_own_pass_whatever_the_padding(name, tmp_path):
    folder = hub_model(name) if "/" in name else save_text_model(tmp_path, name)
    texts = sentences(10) + sentences(1)
    states = one_at_a_time(folder, texts)
    decoder = name in ("distilbert/distilgpt2", "llama")
    assert_alike(
        dimflow.embeddings(texts, folder),
        torch.stack([own[-1] if decoder else own.mean(0) for own in states]),
    )
    for found, own in zip(dimflow.embeddings(texts, folder, pooling="tokens"), states, strict=True):
        assert_alike(found, own)
    if decoder:
        with pytest.raises(ValueError, match="no class token"):
            dimflow.embeddings(texts, folder, pooling="cls")
    else:
        assert_alike(
            dimflow.embeddings(texts, folder, pooling="cls"), torch.stack([own[0] for own in states])
        )


@pytest.mark.parametrize("name", ["openai/whisper-tiny", "wav2vec2", "hubert", "wavlm"])
def test_sounds_equal_the_models_own_pass(name, tmp_path, rng):
    folder = hub_model(name) if "/" in name else save_sound_model(tmp_path / "model", name)
    network, extractor = (
        transformers.AutoModel.from_pretrained(folder),
        transformers.AutoFeatureExtractor.from_pretrained(folder),
    )
    files, means = [tmp_path / f"{at}.wav" for at in range(3)], []
    for file, size in zip(files, [9600, 16_000, 9600], strict=True):
        soundfile.write(file, sound := rng.normal(size=size).astype(np.float32) / 9, 16_000, "FLOAT")
        values = extractor(sound, sampling_rate=16_000, return_tensors="pt")[extractor.model_input_names[0]]
        with torch.no_grad():
            means.append(
                (network.encoder if "/" in name else network)(values)
                .last_hidden_state[0, : size // 320]
                .mean(0)
            )
    assert_alike(dimflow.embeddings(files, folder), torch.stack(means))


def test_timm_equals_its_own_features(rng):
    timm = pytest.importorskip("timm")
    network = timm.create_model("resnet18.a1_in1k", pretrained=True, num_classes=0).eval()
    transform = timm.data.create_transform(**timm.data.resolve_model_data_config(network))
    images = rng.integers(256, size=(3, 40, 50, 3), dtype=np.uint8)
    expected = network(torch.stack([transform(Image.fromarray(image)) for image in images])).detach()
    assert_alike(dimflow.embeddings(images, hub_model("timm/resnet18.a1_in1k")), expected)
