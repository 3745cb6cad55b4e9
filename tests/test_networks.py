"""Text, sound and plain modules; comparisons; and embeddings as people store them."""

import html
import io
import json
import subprocess
import sys
from collections import OrderedDict
from copy import deepcopy
from pathlib import Path

import h5py
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
import soundfile
import torch
import transformers
from huggingface_hub import snapshot_download
from made_up import cloud, microvolts, write_edf
from PIL import Image
from scipy import sparse
from scipy.spatial.distance import cdist
from scipy.stats import rankdata
from sklearn.datasets import load_digits
from sklearn.utils.estimator_checks import check_estimator
from tokenizers import Tokenizer, models, pre_tokenizers

import dimflow
from dimflow.analyses.axis import on_one_axis
from dimflow.analyses.layers import Profiling, profile
from dimflow.embed.given import model_and_stimuli
from dimflow.embed.settings import Embedding
from dimflow.inputs import as_sample

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
WORDS = [f"w{at}" for at in range(200)]
OWN = """import torch

def build(width):
    layers = torch.nn.Flatten(), torch.nn.Linear(64, width), torch.nn.Tanh(), torch.nn.Linear(width, 6)
    return torch.nn.Sequential(*layers)
"""


def hub_model(name):
    try:
        return Path(
            snapshot_download(
                name,
                allow_patterns=[
                    "*config.json",
                    "tokenizer.json",
                    "vocab.*",
                    "merges.txt",
                    "model.safetensors",
                ],
            )
        )
    except OSError:
        pytest.skip(f"{name} cannot be downloaded")


def sentences(count, seed=0):
    rng = np.random.default_rng(seed)
    return [" ".join(rng.choice(WORDS, rng.integers(2, 45))) for _ in range(count)]


def save_text_model(folder, model_type="gpt2", seed=0):
    torch.manual_seed(seed)
    sizes = {
        "hidden_size": 32,
        "num_hidden_layers": 2,
        "num_attention_heads": 2,
        "intermediate_size": 32,
        "vocab_size": 256,
    }
    config = transformers.AutoConfig.for_model(
        model_type, **sizes, max_position_embeddings=40, bos_token_id=0, eos_token_id=0
    )
    (transformers.AutoModelForCausalLM if model_type == "gpt2" else transformers.AutoModel).from_config(
        config
    ).save_pretrained(folder)
    words = Tokenizer(models.WordLevel({word: at + 5 for at, word in enumerate([*WORDS, "?"])}, "?"))
    words.pre_tokenizer = pre_tokenizers.Whitespace()
    transformers.PreTrainedTokenizerFast(
        tokenizer_object=words, model_max_length=38, padding_side="left"
    ).save_pretrained(folder)
    return str(folder)


def one_at_a_time(folder, texts):
    network, tokenizer = (
        transformers.AutoModel.from_pretrained(folder, dtype=torch.float32),
        transformers.AutoTokenizer.from_pretrained(folder),
    )
    network = network.get_encoder() if network.config.is_encoder_decoder else network
    with torch.no_grad():
        return [
            network(torch.tensor([tokenizer(text, truncation=True)["input_ids"]])).last_hidden_state[0]
            for text in texts
        ]


def assert_alike(found, expected):
    assert torch.cosine_similarity(torch.tensor(found), expected).min() > 0.9999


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


def save_sound_model(folder, model_type):
    torch.manual_seed(0)
    sizes = {
        "hidden_size": 32,
        "num_hidden_layers": 2,
        "num_attention_heads": 2,
        "intermediate_size": 32,
        "conv_dim": [8] * 7,
    }
    transformers.AutoModel.from_config(
        transformers.AutoConfig.for_model(model_type, **sizes)
    ).save_pretrained(folder)
    transformers.Wav2Vec2FeatureExtractor().save_pretrained(folder)
    return str(folder)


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


def test_embeddings_as_they_are_stored(study, rng):
    folder, points = study.folder, cloud(0, 120, 3, 8).astype(np.float32)
    torch.save(
        {"run": {"features": torch.tensor(points)}, "ids": [f"s{at}" for at in range(120)]}, folder / "a.pt"
    )
    (folder / "shards").mkdir()
    for at, part in enumerate(np.split(points, 12)):
        np.save(folder / f"shards/part-{at}.npy", part)
    table = pa.table({"embedding": list(points), "text": ["x"] * 120})
    with pa.ipc.new_stream(folder / "a.arrow", table.schema) as stream:
        stream.write_table(table)
    with h5py.File(folder / "a.h5ad", "w") as file:
        for name in "data", "indices", "indptr":
            file[f"X/{name}"] = getattr(sparse.csr_matrix(points), name)
        file["X"].attrs.update({"encoding-type": "csr_matrix", "shape": points.shape})
        file["obsm/X_pca"], file["obs/type/categories"], file["obs/type/codes"] = (
            points[:, :2],
            ["B", "T"],
            np.arange(120) % 2,
        )
        file["obs/type"].attrs["encoding-type"] = "categorical"
    junk, mask = rng.normal(size=(120, 1, 8)), np.tile([0, 1, 1, 0], (120, 1))
    np.savez(
        folder / "tokens.npz",
        states=np.hstack([junk, points[:, None] - junk, points[:, None] + junk, junk]),
        mask=mask,
    )
    np.save(folder / "maps.npy", points[..., None, None] + np.array([[1, -1], [2, -2]], np.float32))
    matrices = {
        "pt": {"path": "a.pt", "labels": "ids", "analyses": ["local"]},
        "shards": {"path": "shards"},
        "pattern": {"path": "shards/part-*.npy"},
        "arrow": {"path": "a.arrow"},
        "cells": {"path": "a.h5ad", "key": "X", "labels": "obs/type"},
        "tokens": {"path": "tokens.npz", "pooling": "mean", "mask": "mask"},
        "maps": {"path": "maps.npy", "pooling": "mean"},
    }
    digits = (load_digits().images[:60] * 15).astype(np.uint8)
    for image, file in zip(digits, files := [io.BytesIO() for _ in digits], strict=True):
        Image.fromarray(image).save(file, "PNG")
    pd.DataFrame(
        {"image": [{"bytes": file.getvalue(), "path": None} for file in files], "label": 1}
    ).to_parquet(folder / "images.parquet")
    study.config["datasets"] = {name: {"kind": "matrix"} | own for name, own in matrices.items()}
    study.config["datasets"]["images"] = {"kind": "images", "path": "images.parquet"}
    study.estimate()
    for name in matrices:
        np.testing.assert_allclose(
            np.load(study.results / f"points/{name}/raw/all/points.npy"), points, atol=1e-5
        )
    np.testing.assert_array_equal(np.load(study.results / "images/images/images.npy")[..., 0], digits)
    assert study.record("cells")["row_facts"]["obs/type"][:2] == ["B", "T"]
    command = [
        Path(sys.executable).with_name("dimflow"),
        "estimate",
        folder / "a.pt",
        "--labels",
        "ids",
        "--local",
        "-k",
        "10",
    ]
    for local in (
        study.table("stats/local"),
        pd.read_csv(io.BytesIO(subprocess.check_output(command)), sep="\t"),
    ):
        np.testing.assert_allclose(local["id"], dimflow.local_estimates(points, k=10), rtol=1e-5)
        assert local["ids"][7] == "s7"


def test_a_study_of_text_sound_an_own_model_and_a_brain(study, rng):
    folder, texts = study.folder, sentences(130)
    steps = [save_text_model(folder / f"step{seed}", seed=seed) for seed in (0, 9)]
    (folder / "lines.txt").write_text("\r\n \r\n".join(texts), newline="")
    pd.DataFrame({"Sentence": texts, "Topic": ["a", "b"] * 65}).to_csv(
        folder / "texts.csv", sep=";", index=False
    )
    (folder / "texts.jsonl").write_text(
        "\n".join(json.dumps({"body": text, "id": at}) for at, text in enumerate(texts[:30]))
    )
    soundfile.write(folder / "talk.wav", rng.normal(size=(8 * 22_050 + 99, 2)) / 9, 22_050)
    (folder / "net.py").write_text(OWN)
    exec(OWN, scope := {})
    torch.save({"state_dict": (own := scope["build"](20)).state_dict(), "epoch": 3}, folder / "net.pt")
    (folder / "pictures").mkdir()
    for at, image in enumerate(digits := (load_digits().images[:150] * 15).astype(np.uint8)):
        Image.fromarray(image).save(folder / f"pictures/im{at}.png")
    outputs = own(torch.tensor(digits) / 255).detach().numpy()
    recorded = pd.DataFrame(outputs).add_prefix("unit").assign(Stimulus=[f"im{at}.PNG" for at in range(150)])
    recorded.sample(frac=1, random_state=0).to_csv(folder / "units.csv", index=False)
    write_edf(folder / "eeg.edf", microvolts(0))
    layers = {
        "layers": ["hidden", "h.*.mlp"],
        "logits": True,
        "untrained": False,
        "save": True,
        "gigabytes": 1,
        "compare": True,
    }
    study.config["models"] = {
        "lm": {"checkpoints": steps},
        "one": {"source": steps[0], "pooling": "mean"},
        "words": {"source": steps[0], "pooling": "tokens", "max_tokens": 30},
        "ear": {"source": save_sound_model(folder / "ear", "wav2vec2")},
        "mine": {"source": "net.py:build", "arguments": {"width": 20}, "weights": "net.pt"},
    }
    study.config["datasets"] = {
        "lines": {
            "kind": "text",
            "path": "lines.txt",
            "models": "lm",
            "samples": 110,
            "analyses": {"compare": {"against": "table"}},
        },
        "table": {
            "kind": "text",
            "path": "texts.csv",
            "models": "one",
            "samples": 110,
            "labels": "topic",
            "analyses": {"layers": layers, "axis": True},
        },
        "tokens": {
            "kind": "text",
            "path": "texts.jsonl",
            "column": "body",
            "models": "words",
            "apart": True,
            "analyses": ["per_text"],
        },
        "talk": {"kind": "audio", "path": "talk.wav", "clip": 0.25, "models": "ear"},
        "pictures": {
            "kind": "images",
            "path": "pictures",
            "models": "mine",
            "samples": 100,
            "analyses": {"compare": {"against": "units", "by": "stimulus"}},
        },
        "units": {"kind": "matrix", "path": "units.csv", "samples": 100},
        "eeg": {"kind": "recordings", "path": "eeg.edf", "analyses": {"axis": {"units": 8}}},
    }
    study.run()
    states = one_at_a_time(steps[0], texts)
    rows = pd.read_csv(study.results / "images/lines/stimuli.tsv", sep="\t")["row"]
    assert_alike(
        np.load(study.results / "points/lines/lm_step0/all/points.npy"),
        torch.stack([states[at][-1] for at in rows]),
    )
    assert study.table("stats/checkpoints")["name"].tolist() == ["step0", "step9"]
    compared = study.table("stats/compare").set_index(["a", "b"])
    assert compared.loc[("lines/lm_step0", "table/one"), "n"] > 105
    assert compared.loc[("pictures/mine", "units"), ["n", "overlap", "cka"]].tolist() == pytest.approx(
        [100, 1, 1]
    )
    curve = study.table("stats/layers").query("`class` == 'all'").set_index("layer")
    assert set(curve.index) == {"0", "1", "2", "h.0.mlp", "h.1.mlp", "logits"}
    ids = study.table().set_index(["dataset", "representation"])["id"]
    assert curve.loc["2", "id"] == pytest.approx(ids["table", "one"], rel=1e-3)
    assert np.load(study.results / "analyses/layers/table/one.npz")["logits"].shape == (110, 256)
    tokens = [own[:30].numpy() for own in states[:30]]
    assert ids["tokens", "words"] == pytest.approx(
        dimflow.estimate(tokens, "mle", 10, trials=True, apart=True)["id"][0], rel=0.02
    )
    np.testing.assert_allclose(
        study.table("stats/per_text")["id"], dimflow.trial_dimensions(tokens, k=10)["id"], rtol=1e-3
    )
    assert study.table().query("representation == 'ear'")["n"].item() == 32
    axis = study.table("stats/one_axis")
    assert (set(axis["n"]), set(axis["origin"]), len(axis)) == ({100}, {"brain", "network"}, 8)
    page, cut = (
        html.unescape((study.results / "report.html").read_text()),
        sum(len(text.split()) > 30 for text in texts[:30]),
    )
    for said in (
        f"{cut} of 30 texts were truncated",
        "129 empty lines",
        "uniform, low dimension: not supported",
    ):
        assert said in page

    (folder / "texts.jsonl").write_text('{"body": "w1"}\n{"body": " "}')
    study.run(fails=True)
    assert "texts.jsonl: row 1 is empty" in study.output


def test_revisions_are_a_series(study):
    study.config["models"] = {"lm": {"source": "some/model", "revisions": ["step1", 1000]}}
    (study.folder / "a.txt").write_text("one")
    study.config["datasets"]["a"] = {"kind": "text", "path": "a.txt", "models": "lm"}
    study.run("--dry-run", "--printshellcmds")
    assert all(f'"revision": "{one}"' in study.output for one in ("step1", "1000"))


def test_timm_equals_its_own_features(rng):
    timm = pytest.importorskip("timm")
    network = timm.create_model("resnet18.a1_in1k", pretrained=True, num_classes=0).eval()
    transform = timm.data.create_transform(**timm.data.resolve_model_data_config(network))
    images = rng.integers(256, size=(3, 40, 50, 3), dtype=np.uint8)
    expected = network(torch.stack([transform(Image.fromarray(image)) for image in images])).detach()
    assert_alike(dimflow.embeddings(images, hub_model("timm/resnet18.a1_in1k")), expected)


def test_a_few_texts_give_enough_tokens(study):
    (study.folder / "few.txt").write_text("\n".join(f"text {at}" for at in range(20)))
    study.config["models"] = {"lm": {"source": "distilbert/distilgpt2", "pooling": "tokens"}}
    study.config["datasets"] = {"few": {"kind": "text", "path": "few.txt", "models": "lm", "samples": 5}}
    study.run("--dry-run")
    assert "rule embed" in study.output
