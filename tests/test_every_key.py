"""Each documented form of input and each key of the config, through the workflow, from messy files to the report."""

import hashlib
import html
import json
import re

import mne
import numpy as np
import pandas as pd
import pytest
import soundfile
from edfio import EdfAnnotation
from made_up import (
    SCALP,
    cifar_bytes,
    cloud,
    microvolts,
    write_brainvision,
    write_channels,
    write_edf,
    write_tar,
)
from PIL import Image
from running import ROOT, Study, config_keys
from test_matrices import SAVED, VALUES

import dimflow
from dimflow.study import config

pytestmark = pytest.mark.xdist_group("keys")
# test_download, test_paper, test_system and test_warm_start run these.
ELSEWHERE = {
    *("sources", "data_dir", "revision", "cluster", "paper", "warm_start"),
    *config.SourceOverride.model_fields,
    *config.Cluster.model_fields,
    *config.PaperRoles.model_fields,
}
POINTS = cloud(0, 400, 3, 8)


def test_every_form_of_matrix(study):
    for at, (name, save) in enumerate(SAVED.items()):
        save(study.folder / name)
        study.config["datasets"][f"m{at}"] = {"kind": "matrix", "path": name}
    study.run("--", *(f"results/s/points/{name}/raw/all/record.json" for name in study.config["datasets"]))
    for name in study.config["datasets"]:
        np.testing.assert_allclose(
            np.load(study.results / f"points/{name}/raw/all/points.npy"), VALUES, rtol=1e-12
        )


def tables(folder, rng):
    frame = (
        pd.DataFrame(POINTS)
        .add_prefix("f")
        .assign(ward=np.resize(["NA", "None"], 400), weight=rng.random(400))
    )
    frame.loc[7, "f0"] = -9999
    (folder / "wards.txt").write_text("Export: spring\n\n" + frame.to_csv(sep=":", decimal=",", index=False))
    (folder / "ages.csv").write_text("age;site\n" + "".join(f"{20 + at % 50},5;x\n" for at in range(400)))
    np.savez(folder / "two.npz", X=POINTS.T, other=POINTS[:, :2])
    np.save(folder / "counts.npy", rng.poisson(20, (8, 480)))
    (folder / "trials.csv").write_text("cue\n" + "left\nright\n" * 12)
    traces = np.hstack([POINTS, POINTS[:, :1]]).T
    (folder / "plane0").mkdir()
    for name, array in {"F": traces, "Fneu": traces * 0, "iscell": [[1, 1]] * 8 + [[0, 0]]}.items():
        np.save(folder / "plane0" / name, array)
    hidalgo = {
        "components": 1,
        "covariate": "age",
        "q": 2,
        "xi": 0.7,
        "sweeps": 60,
        "burn_in": 0.4,
        "thin": 2,
    }
    return {
        "wards": {"kind": "matrix", "path": "wards.txt", "separator": ":", "header": 3, "decimal": ","}
        | {"labels": "ward", "features": "f*", "covariates": "ages.csv", "samples": 390}
        | {"analyses": {"classes": {"labels": "ward"}, "hidalgo": hidalgo | {"chains": 2, "certainty": 0.6}}},
        "turned": {
            "kind": "matrix",
            "path": "two.npz",
            "key": "X",
            "samples_axis": "columns",
            "metric": "cosine",
        }
        | {"queries": 100, "screen": False, "rate": 10, "temporal": "none", "stride": 2}
        | {
            "analyses": {
                "twonn": {"prior": [1, 1], "discard": 0.1},
                "scale": {"largest_k": 8},
                "pca": {"variance": 0.9},
                "hull": {"components": [1, 2], "held_out": 20},
                "nulls": {"draws": 3, "estimators": "mle", "k": 12},
            }
        },
        "counts": {"kind": "population", "path": "counts.npy", "samples_axis": "columns", "trial_length": 20}
        | {"smooth": 1, "zscore": True, "covariates": "trials.csv"}
        | {
            "analyses": {
                "readout": {"conditions": "cue", "accuracy": 0.6},
                "shuffle": {"units": 5, "draws": 2, "estimator": "mom"},
                "regions": {"groups": {"a": "0-3", "b": "4-7"}},
            }
        },
        "suite2p": {"kind": "population", "path": "plane0"},
        "latents": {
            "kind": "synthetic",
            "source": "cube",
            "dimension": 2,
            "ambient_dim": 5,
            "noise": 0.001,
            "draws": 2,
        },
    }


def recordings(folder, rng):
    marks = [EdfAnnotation(0, 12, "rest"), EdfAnnotation(12, 12, "task"), EdfAnnotation(5, 1, "BAD_blink")]
    lines = ["Resting study", "Subject;Path;Condition;Annotation;Session;Scores", "# the first was lost"]
    for subject in "#1", "007":
        signals = microvolts(len(subject), 30)
        signals[2, 4000:4050] += 300 * np.hanning(50)
        write_edf(folder / f"eeg/{subject}.edf", signals, names=[*SCALP[:7], "Cannula"], annotations=marks)
        lines += [f"{subject};eeg\\{subject}.edf;{name};{name};;speed.csv" for name in ("rest", "task")]
    (folder / "list.csv").write_text("\n".join(lines))
    (folder / "speed.csv").write_text("onset,speed\n" + "".join(f"{at},{at % 7}\n" for at in range(30)))

    for subject, session, task in (
        ("01", "a", "rest"),
        ("01", "b", "rest"),
        ("02", "a", "rest"),
        ("01", "a", "task"),
    ):
        stem = f"store/sub-{subject}/ses-{session}/eeg/sub-{subject}_ses-{session}_task-{task}"
        write_brainvision(folder / f"{stem}_eeg", microvolts(1, 20, 500), SCALP)
        (folder / f"{stem}_events.tsv").write_text(
            "onset\tduration\ttrial_type\n8\t2\tBAD_move\n12\t8\tgo\n1\tn/a\tbeep\n"
        )
    (folder / "bids").mkdir()
    for subject in "01", "02":
        (folder / f"bids/sub-{subject}").symlink_to(folder / f"store/sub-{subject}")
    write_channels(
        folder / "bids/task-rest_channels.tsv", [(name, "EEG", "bad" * (name == "Fz")) for name in SCALP]
    )
    (folder / "bids/participants.tsv").write_text("participant_id\tgroup\nsub-01\ta\nsub-02\tb\nsub-03\tb\n")
    raw = mne.io.RawArray(microvolts(2) * 1e-14, mne.create_info(8, 250, "mag"), verbose="error")
    mne.make_fixed_length_epochs(raw, 0.5, verbose="error").save(folder / "meg-epo.fif", verbose="error")
    return {
        "listed": {
            "kind": "recordings",
            "path": "list.csv",
            "duration": 25,
            "notch": 50,
            "reference": "average",
        }
        | {
            "reject": 200,
            "channels": {"types": "eeg", "include": "Cannula", "exclude": "Fp1"},
            "resample": 200,
        }
        | {"band": [2, 70], "bands": {"high": [20, 60]}, "samples": 1500, "zscore": False}
        | {"analyses": {"windows": {"length": 2, "step": 1, "score": "speed"}}},
        "bids": {"kind": "recordings", "path": "bids", "subjects": "0?", "sessions": "a", "tasks": "rest"}
        | {"exclude": "sub-02*", "analyses": {"windows": {"length": 2, "state": "annotation", "rest": "go"}}},
        "meg": {"kind": "recordings", "path": "meg-epo.fif", "band": None, "reject": {"mag": 4000}},
    }


def pictures_and_sound(folder, rng):
    pictures = rng.integers(256, size=(60, 32, 32, 3), dtype=np.uint8)
    for at, picture in enumerate(pictures):
        (parent := folder / "photos/train" / "ab"[at % 2]).mkdir(parents=True, exist_ok=True)
        Image.fromarray(picture).save(parent / f"{at}.png")
    (folder / "photos/train/notes.txt").touch()
    np.savez(folder / "pictures.npz", x=pictures.astype(np.uint16) * 16, y=np.arange(60) % 2, z=pictures)
    write_tar(folder / "cifar.tar.gz", {"test_batch.bin": cifar_bytes(pictures, np.arange(60) % 2)})
    write_tar(
        folder / "stl.tar.gz",
        {"test_X.bin": rng.integers(256, size=(20, 3 * 96 * 96), dtype=np.uint8).tobytes()},
    )
    for name in "rain/a.wav", "rain/b.flac", "rain/broken.wav", "wind/c.ogg", "fire/d.wav":
        (folder / "sounds" / name).parent.mkdir(parents=True, exist_ok=True)
        soundfile.write(folder / "sounds" / name, rng.normal(size=(8000, 2)) / 10, 16000)
    (folder / "clips.csv").write_text("path,condition\nsounds/rain/a.wav,Rain\nsounds/rain/b.flac,rain\n")
    sound = {"kind": "audio", "rate": 8000, "window": 10, "step": 2}
    return {
        "photos": {"kind": "images", "path": "photos", "split": "train", "exclude": "0.png", "skip": 4}
        | {"raw_size": [8, 8], "models": "clip", "model_input": "raw"}
        | {"analyses": {"layers": {"pooling": "mean", "untrained": False}, "intervals": True}},
        "pictures": {"kind": "images", "path": "pictures.npz", "key": "x", "labels": "y"},
        "cifar": {"kind": "images", "path": "cifar.tar.gz"},
        "stl": {"kind": "images", "path": "stl.tar.gz"},
        "sounds": sound | {"path": "sounds", "classes": ["rain", "wind"], "exclude": "broken.wav"},
        "clips": sound | {"path": "clips.csv"},
    }


@pytest.fixture(scope="module")
def messy(tmp_path_factory, tiny_clip):
    study, rng = Study(tmp_path_factory.mktemp("messy")), np.random.default_rng(0)
    study.config |= {
        "estimators": ["mle", "twonn"],
        "k_max": 12,
        "headline_k": 10,
        "seed": 3,
        "device": "cpu",
    }
    study.config["statistics"] = {"alpha": 0.01, "equivalence_margin": 0.1}
    study.config["models"] = {"clip": {"source": str(tiny_clip), "image_size": 32, "precision": "float32"}}
    study.config["experiments"] = {
        "threshold": {"d": 3, "multiples": 1, "trials": 5},
        "gaussian_hull": {"n": 9, "d": 2, "variances": 1, "trials": 5},
        "bound": {"d": 2, "n": 20, "epsilons": 0.5, "trials": 5},
    }
    for make in tables, recordings, pictures_and_sound:
        study.config["datasets"] |= make(study.folder, rng)
    study.config["datasets"] |= {
        "made": {"kind": "recordings", "source": "simulated_eeg"}
        | {"simulation": {"subjects": 1, "channels": 6, "seconds": 8, "dimensions": {"two": 2}}},
    }
    study.run()
    return study


def keys_in(value):
    if isinstance(value, dict):
        return {*value, *(key for part in value.values() for key in keys_in(part))}
    return set()


def test_no_key_is_left_untried(messy):
    # test_real_files bins spikes, and test_designs takes `noise_floor` from a note.
    others = "".join(
        (ROOT / f"tests/test_{name}.py").read_text()
        for name in ("dimension", "designs", "events", "networks", "stored_embeddings")
    )
    missing = config_keys() - keys_in(messy.config) - ELSEWHERE
    assert {key for key in missing if f'"{key}"' not in others} == {"bin", "noise_floor"}


def test_the_values(messy):
    table = messy.table().query("estimator == 'mle' and representation == 'raw'").groupby("dataset").first()
    assert table.loc["wards", "id"] == pytest.approx(dimflow.estimate(POINTS, "mle", 10)["id"][0], rel=0.02)
    assert table.loc["suite2p", "id"] == pytest.approx(
        dimflow.estimate(POINTS, "mle", 10, temporal="auto")["id"][0]
    )
    assert table.loc["pictures", "id"] == pytest.approx(table.loc["cifar", "id"])
    columns = {
        "wards": 8,
        "turned": 8,
        "listed": 7,
        "listed_high": 7,
        "bids": 7,
        "photos": 64,
        "sounds": 10,
        "made": 6,
    }
    assert table["ambient_dim"][list(columns)].to_dict() == columns
    points = {"wards": 389, "turned": 200, "listed": 1500, "photos": 55, "stl": 20}
    assert table["n"][list(points)].to_dict() == points
    assert messy.record("bids")["excluded_seconds"]["marked bad"] == 2
    assert messy.record("listed", "007_task")["rejected_seconds"] == 1
    assert set(messy.table().query("dataset == 'listed'")["subject"]) == {"#1", "007"}
    classes = pd.read_csv(messy.results / "stats/classes.tsv", sep="\t", keep_default_na=False)
    assert classes["class"].tolist() == ["NA", "None"]
    assert messy.table("stats/hidalgo_covariate")["points"].sum() == 390


def test_what_was_used_and_what_was_not_is_listed(messy, tiny_clip):
    status = messy.table("inputs").set_index("file")["status"]
    assert set(status[["sounds/fire/d.wav", "sounds/rain/broken.wav", "photos/train/notes.txt"]]) == {
        "set aside"
    }
    assert status[status.index.str.startswith("bids/")].value_counts().to_dict() == {
        "used": 5,
        "set aside": 3,
    }
    assert messy.table("left_out").query("dataset == 'wards'")["first_row"].tolist() == [7]
    page = html.unescape((messy.results / "report.html").read_text())
    for said in (
        "the class 'rain' was taken for 'Rain'",
        "lists sub-03, with no recording",
        "1 isolated point (row 7)",
    ):
        assert said in page
        assert said in messy.output
    weights = hashlib.sha256((tiny_clip / "model.safetensors").read_bytes()).hexdigest()
    assert weights in json.loads((messy.results / "provenance.json").read_text())["sha256"].values()


def test_the_methods_say_what_ran_and_no_more(messy):
    methods = html.unescape(
        re.search(r'id="methods">.*?<p>(.*?)</p>', (messy.results / "report.html").read_text(), re.S)[1]
    )
    for said in (
        "at k = 10; and by the posterior mean of TwoNN (Facco et al., 2017).",
        "A random subset of 1500 samples of each series",
        "cleared of each second above 4000 fT (mag)",
        "Screening left out 1 isolated point.",
        "one forward pass, and were averaged over positions.",
        "Gaussian of SD 1 bins",
    ):
        assert said in methods
    for untrue in "freshly initialised", "essions", "stride of 1", "ICC", "1 recordings", "sketched":
        assert untrue not in methods
    assert "resampled" not in methods.partition("In meg,")[2].partition(" In ")[0]
