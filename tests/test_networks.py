"""Studies with models of text and sound, and with a user's own."""

import html
import json

import numpy as np
import pandas as pd
import pytest
import soundfile
import torch
from made_up import microvolts, write_edf
from PIL import Image
from sklearn.datasets import load_digits
from small_models import assert_alike, one_at_a_time, save_sound_model, save_text_model, sentences

import dimflow

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


OWN = """import torch

def build(width):
    layers = torch.nn.Flatten(), torch.nn.Linear(64, width), torch.nn.Tanh(), torch.nn.Linear(width, 6)
    return torch.nn.Sequential(*layers)
"""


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


def test_a_few_texts_give_enough_tokens(study):
    (study.folder / "few.txt").write_text("\n".join(f"text {at}" for at in range(20)))
    study.config["models"] = {"lm": {"source": "distilbert/distilgpt2", "pooling": "tokens"}}
    study.config["datasets"] = {"few": {"kind": "text", "path": "few.txt", "models": "lm", "samples": 5}}
    study.run("--dry-run")
    assert "rule embed" in study.output
