"""The paper's configs, and a small simulated copy of each source served in its publisher's layout."""

import json
import shutil
from html.parser import HTMLParser

import numpy as np
import pandas as pd
import pytest
import soundfile
import yaml
from made_up import (
    SCALP,
    cifar_bytes,
    microvolts,
    write_brainvision,
    write_channels,
    write_edf,
    write_idx,
    write_manifest,
    write_tar,
)
from running import ROOT

from dimflow.study.jobs import Study
from dimflow.study.resources import LARGE_SECONDS, Demands

HOSTILE = '=1+1<script>alert("$x$")</script>'


def downloads(name):
    study = Study(yaml.safe_load((ROOT / "config" / name).read_text()))
    views = [view for view in study.views.values() if view.published]
    return study, {
        file: view.published[file].size
        for view in views
        for item in view.items.values()
        for file in item.files
    }


def test_what_the_configs_select():
    jobs, _ = downloads("paper.yaml")
    assert (len(jobs.views["eeg"].items), len(jobs.views["ieeg"].items), len(jobs.views["motor"].items)) == (
        900,
        3,
        120,
    )
    _, sizes = downloads("paper-laptop.yaml")
    longest_eegmmidb_run, clip = 2_600_000, 605_300_000
    assert sum(size or longest_eegmmidb_run for size in sizes.values()) + clip < 3e9


def test_the_whole_paper_takes_under_300_submissions():
    study, _ = downloads("paper.yaml")
    sizes = yaml.safe_load((ROOT / "profiles/slurm/config.yaml").read_text())["group-components"]
    demands, submissions = Demands(study, ""), 0
    for name, view in study.views.items():
        jobs = [("neighbors", "search", {"item": item}) for item in view.items]
        jobs += [("preprocess", "read", {"item": item}) for item in view.items if view.owner == name]
        jobs += [("estimate", "estimate", {"estimator": one}) for one in study.config.estimators] * 10
        for rule, group, wildcards in jobs * len(view.representations):
            small = demands.cost(rule, wildcards | {"dataset": name}).seconds < LARGE_SECONDS
            submissions += 1 / sizes[group] if small else 1
    assert 50 < submissions < 300


def publish(root, rng):
    for name, file, count in ("mnist", "t10k", 70), ("qmnist", "qmnist-test", 10_070):
        write_idx(
            root / name / f"{file}-images-idx3-ubyte.gz",
            rng.integers(256, size=(count, 6, 6), dtype=np.uint8),
        )
    batch = cifar_bytes(rng.integers(256, size=(70, 32, 32, 3)), np.zeros(70))
    write_tar(root / "cifar10/cifar-10-binary.tar.gz", {"cifar-10-batches-bin/test_batch.bin": batch})
    (root / "esc50/audio").mkdir(parents=True)
    for clip in "1-1-A-10", "1-2-A-43":
        soundfile.write(root / f"esc50/audio/{clip}.wav", rng.uniform(-0.5, 0.5, 20_000), 44100)

    for subject, session, task in np.ndindex(3, 2, 2):
        names = [name.replace("CPz", "Cpz") for name in SCALP] if subject == 1 else SCALP
        stem = f"sub-0{subject}_ses-session{session}_task-{['eyesclosed', 'eyesopen'][task]}"
        folder = root / f"ds004148/sub-0{subject}/ses-session{session}/eeg"
        signals = microvolts([subject, session, task], 5, 500, dimension=3 + subject + task)
        write_brainvision(folder / f"{stem}_eeg", signals, names, cut_bytes=1001 if subject == 2 else 0)
        write_channels(folder / f"{stem}_channels.tsv", [(name, "EEG", "n/a") for name in SCALP])
    write_brainvision(
        root / "ds004148/sub-09/ses-session0/eeg/sub-09_ses-session0_task-music_eeg", signals, SCALP
    )

    stem = root / "ds004551/sub-001/ses-01/ieeg/sub-001_ses-01_task-sleep_run-01"
    names = [*(f"POL A{number}" for number in range(1, 8)), "POL DC01"]
    write_edf(stem.with_name(f"{stem.name}_ieeg.edf"), microvolts(0, 5, 1000), 1000, names)
    listed = [(f"A{number}", "ECOG", "bad" if number == 2 else "good") for number in range(1, 10)]
    write_channels(stem.with_name(f"{stem.name}_channels.tsv"), listed)


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.links, self.text = set(), [], ""
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.links += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.text += data


def test_from_download_to_verdicts(study, server, rng, tiny_clip):
    publish(server.folder, rng)

    def condition(path):
        return {"10": "rain", "43": HOSTILE}.get(path.stem[-2:], "")

    sources = {
        folder.name: {"mirrors": f"{server.url}/{folder.name}", "manifest": write_manifest(folder, condition)}
        for folder in list(server.folder.iterdir())
    }
    study.config |= {"sources": sources, "models": {"clip": {"source": str(tiny_clip)}}}
    study.config["datasets"] = {
        **{
            name: {"kind": "images", "source": name, "samples": 60, "models": "clip"}
            for name in ("mnist", "qmnist", "cifar10")
        },
        "ieeg": {
            "kind": "recordings",
            "source": "ds004551",
            "samples": 300,
            "temporal": "both",
            "bands": {"beta": [13, 30]},
        },
        "eeg": {"kind": "recordings", "source": "ds004148", "subjects": ["0[0-2]"], "temporal": "none"},
        "sounds": {"kind": "audio", "source": "esc50", "samples": 300, "temporal": "both"},
        "noise": {"kind": "synthetic", "source": "gaussian_noise"},
    }
    study.config["paper"] = {
        **{"model": "clip", "simple_images": ["mnist", "qmnist"], "complex_images": "cifar10"},
        **{"ieeg": "ieeg", "sounds": "sounds", "synthetic": "noise", "cohorts": "eeg"},
    }
    small = {"d": [2, 8], "trials": 30}
    study.config["experiments"] = dict.fromkeys(["interpolation", "threshold", "gaussian_hull"], small) | {
        "bound": small | {"d": [2, 16]}
    }
    study.run()

    assert not [path for path in server.requests if "sub-09" in path]
    assert len(server.requests) == len(set(server.requests))
    assert (
        min(json.loads((study.results / "images/qmnist/record.json").read_text())["row_facts"]["row"])
        >= 10_000
    )
    estimates = study.table()
    assert estimates.groupby("dataset")["ambient_dim"].unique()[["eeg", "ieeg"]].map(list).tolist() == [
        [8],
        [6],
    ]
    assert ((estimates["n"] + estimates["isolated"]).groupby(estimates["dataset"]).nunique() == 1).all()
    assert set(study.table("stats/spread")["datasets"]) == {3}

    means = estimates.query("dataset == 'eeg'").groupby("condition")["id"].mean()
    [test] = study.table("stats/wilcoxon").itertuples()
    assert (test.subjects, test.verdict) == (3, "too few subjects")
    assert test.difference == pytest.approx(means["eyesclosed"] - means["eyesopen"])
    assert study.table("stats/reliability")["icc"].min() > 0.9
    assert set(study.table("stats/table1").query("signal == 'rain'")["protocol"]) == {
        "as published",
        "corrected",
    }

    verdicts = study.table("stats/claims").groupby("claim")["verdict"].agg(set)
    assert verdicts["Environmental sounds have a higher dimension than neural signals"] == {"supported"}
    assert verdicts["Eyes-open rest has a higher dimension than eyes-closed rest"] == {"not tested"}
    assert "not tested" not in verdicts["CLIP makes the dimension more uniform across image sets"]

    assert verdicts["The formula gives the probability of extrapolation for Gaussians"] == {"supported"}
    assert verdicts["The bound limits the generalisation error of a trained model"] == {"not supported"}

    page = Page((study.results / "report.html").read_text())
    assert HOSTILE in page.text
    assert "script" not in page.tags
    assert all(link.startswith(("#", "data:")) for link in page.links)
    assert f"'{HOSTILE}" in set(estimates["condition"])
    assert study.run() == set()


def test_the_published_sidecars_with_simulated_signals(study, shared):
    eeg, ieeg = (
        shutil.copytree(
            shared / "data" / f"{name}_sidecars", study.folder / name, copy_function=shutil.copyfile
        )
        for name in ("ds004148", "ds004551")
    )
    for folder in eeg, ieeg:
        for path in folder.rglob("*"):
            path.chmod(0o755)
    for number, header in enumerate(sorted(eeg.rglob("*task-eyes*.vhdr"))):
        published = header.read_bytes()
        write_brainvision(
            header.with_suffix(""), microvolts(number, 5, 500, 61), range(61), cut_bytes=50 * number
        )
        header.write_bytes(published)
    [sidecar] = ieeg.glob("sub-056/ses-02/ieeg/*channels.tsv")
    names = [f"POL {name}" for name in pd.read_csv(sidecar, sep="\t")["name"]] + ["POL E"]
    write_edf(
        sidecar.with_name(sidecar.name.replace("channels.tsv", "ieeg.edf")),
        microvolts(0, 5, 1000, len(names)),
        1000,
        names,
    )
    study.config["datasets"] = {
        "eeg": {"kind": "recordings", "path": "ds004148", "tasks": ["eyes*"], "temporal": "none"},
        "ieeg": {"kind": "recordings", "path": "ds004551"},
    }
    study.estimate()
    assert study.table().groupby("dataset")["ambient_dim"].agg(list).to_dict() == {
        "eeg": [61] * 6,
        "ieeg": [116],
    }
