"""What docs/workflow.md and docs/extending.md show, run as they show it; and cohorts of every kind."""

import re
import shutil

import numpy as np
import pandas as pd
import pytest
import soundfile
from made_up import cloud
from running import ROOT, Study

import dimflow

FILES = dict(re.findall(r"^```\w+ (\S+)\n(.*?)^```", (ROOT / "docs/workflow.md").read_text(), re.M | re.S))


def test_a_new_kind_and_a_users_own_rules(tmp_path, rng, tiny_clip):
    for part in ("src", "scripts", "workflow", "profiles", "envs"):
        shutil.copytree(ROOT / part, tmp_path / "dimflow" / part)
    for name, code in FILES.items():
        (path := tmp_path / ("dimflow" if name.startswith("src") else "") / name).parent.mkdir(exist_ok=True)
        path.write_text(code)
    study = Study(tmp_path, tmp_path / "dimflow")
    lines = ["path,subject,condition"]
    for subject, size in np.ndindex(2, 2):
        rng.integers(256, size=(70 + 10 * size, 16, 16), dtype=np.uint8).tofile(
            tmp_path / f"{subject}{size}.film"
        )
        lines.append(f"{subject}{size}.film,s{subject},c{size}")
    (tmp_path / "films.csv").write_text("\n".join(lines))
    np.save(tmp_path / "features.npy", points := cloud(0, 300, 3, 8))
    study.config["models"] = {"clip": {"source": str(tiny_clip)}}
    study.config["datasets"] = {
        "films": {"kind": "film", "path": "films.csv", "side": 16, "models": "clip"},
        "features": {"kind": "matrix", "path": "features.npy"},
    }
    study.run("--snakefile", "Snakefile")

    films = study.table().query("dataset == 'films'")
    assert set(zip(films["representation"], films["ambient_dim"], films["n"], strict=True)) == {
        ("raw", 256, 70),
        ("clip", 24, 70),
    }
    assert study.table("stats/wilcoxon")["representation"].tolist() == ["raw", "clip"]
    found = study.table().query("dataset == 'features'")["id"].item()
    assert found == pytest.approx(dimflow.estimate(np.tanh(points), "mle", 10)["id"][0])
    assert found != pytest.approx(dimflow.estimate(points, "mle", 10)["id"][0])
    assert float((tmp_path / "mine/highest.txt").read_text()) == pytest.approx(study.table()["id"].max())
    assert "The report is at" in study.output
    assert study.run("--snakefile", "Snakefile") == set()


def test_any_kind_may_be_a_cohort(study, rng):
    rows = {kind: ["Path;Subject;Condition"] for kind in ("matrix", "population", "images", "audio")}
    for subject, (condition, dimension) in (
        (s, pair) for s in range(2) for pair in [("low", 2), ("high", 5)]
    ):
        name = f"{subject}{condition}"
        points = cloud(subject, 300 + 50 * subject, dimension, 8 + subject)
        pd.DataFrame(points[:, :8]).add_prefix("roi").to_csv(study.folder / f"{name}.csv")
        np.save(study.folder / f"{name}.npy", points)
        np.savez(study.folder / f"{name}.npz", rng.integers(256, size=(40 + subject, 8, 8), dtype=np.uint8))
        soundfile.write(study.folder / f"{name}.wav", rng.normal(size=20_000 + 999 * subject) / 9, 44100)
        for lines, suffix in zip(rows.values(), ["csv", "npy", "npz", "wav"], strict=True):
            lines.append(f"{name}.{suffix};00{subject};{condition}")
    for kind, lines in rows.items():
        (study.folder / f"{kind}.txt").write_text("My study\n\n" + "\n".join(lines))
        study.config["datasets"][kind] = {"kind": kind, "path": f"{kind}.txt"}
    # This one says where each of its rows came from, and is no list of files.
    frame = pd.DataFrame(cloud(0, 99, 3, 5)).add_prefix("f").assign(path="a.png", subject="x", condition="y")
    frame.to_csv(study.folder / "features.csv")
    study.config["datasets"]["features"] = {"kind": "matrix", "path": "features.csv"}
    study.run()
    sizes = study.table().groupby("dataset", sort=False)[["n", "ambient_dim"]].agg(set)
    assert sizes.to_numpy().tolist() == [
        [{n}, {d}] for n, d in [(300, 8), (300, 8), (40, 512), (100, 200), (99, 5)]
    ]
    tests = study.table("stats/wilcoxon").set_index("dataset")
    assert tests["subjects"].to_dict() == dict.fromkeys(rows, 2)
    assert (tests["difference"][["matrix", "population"]] < -2).all()
