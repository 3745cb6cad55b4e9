"""Embeddings as people store them."""

import io
import subprocess
import sys
from pathlib import Path

import h5py
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
import torch
from made_up import cloud
from PIL import Image
from scipy import sparse
from sklearn.datasets import load_digits

import dimflow

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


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
