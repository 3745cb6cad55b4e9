"""Against values computed independently, on real data."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import wilcoxon

import dimflow
from dimflow.kinds.images.binaries import read_image_files
from dimflow.kinds.images.pixels import pixels
from dimflow.kinds.recordings import Reading
from dimflow.kinds.recordings.protocol import to_points
from dimflow.kinds.recordings.signal import read_recording
from dimflow.paper.table1 import PRINTED, PRINTED_K
from dimflow.simulate.manifolds import generate

FILES = {
    "mnist": "t10k-images-idx3-ubyte.gz",
    "fashion_mnist": "t10k-images-idx3-ubyte.gz",
    "cifar10": "cifar-10-binary.tar.gz",
    "cifar100": "cifar-100-binary.tar.gz",
    "stl10": "stl10_binary.tar.gz",
}


@pytest.mark.parametrize("name", FILES)
def test_raw_images(shared, name):
    reference = pd.read_csv(shared / "reference/images_raw.tsv", sep="\t").query("dataset == @name")
    images, _ = read_image_files(
        [shared / "data" / name / FILES[name]], "train" if name == "stl10" else "test"
    )
    found = dimflow.estimate(pixels(images, [16, 32]), "mle", reference["k"])
    np.testing.assert_allclose(found["id"], reference["mle"], rtol=1e-4)
    assert list(found["n"]) == list(reference["n"])


def test_resting_eeg(shared):
    reference = pd.read_csv(shared / "reference/eegmmidb_rest.tsv", sep="\t").set_index(
        ["subject", "condition"]
    )
    at_20 = []
    for row in pd.read_csv(shared / "data/eegmmidb/rest.tsv", sep="\t").itertuples():
        signal = read_recording(shared / "data/eegmmidb" / row.path)
        points, _ = to_points(signal, Reading(250, [1, 80], None, None, None, None, True))
        expected = reference.sort_index(kind="stable").loc[row.subject, row.condition]
        found = dimflow.estimate(points, "mle", expected["k"])
        np.testing.assert_allclose(found["id"], expected["mle"], rtol=0.005)
        assert dimflow.estimate(points, "mle", 20, temporal="auto", queries=10)["n"][0] >= 5000
        at_20.append(found.set_index("k")["id"][20])
    assert wilcoxon(at_20[::2], at_20[1::2]).pvalue == pytest.approx(0.0039, abs=1e-4)


@pytest.mark.parametrize(
    ("source", "tolerance"), [("gaussian_noise", 0.03), ("uniform_noise", 0.03), ("sine_waves", 0.12)]
)
def test_synthetic_rows_of_table_1(rng, source, tolerance):
    draws = [
        dimflow.estimate(generate(source, 1000, None, 200, 0, rng), "mle", PRINTED_K)["id"] for _ in range(40)
    ]
    np.testing.assert_allclose(np.mean(draws, axis=0), PRINTED[source], rtol=tolerance)
