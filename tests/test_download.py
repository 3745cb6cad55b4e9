import hashlib
import resource
import time
from email.utils import formatdate

import numpy as np
import pytest
from made_up import write_idx, write_manifest
from running import by_rule

from dimflow.download import files
from dimflow.download.catalog import SOURCES, addresses, published_files

CONTENT = b"published bytes" * 1000
CHECKSUM = f"sha256:{hashlib.sha256(CONTENT).hexdigest()}"


@pytest.fixture
def fetch(server, tmp_path, monkeypatch):
    monkeypatch.setattr(files, "PAUSES", (0, 0, 0, 0))
    (server.folder / "good").write_bytes(CONTENT)
    (server.folder / "altered").write_bytes(CONTENT[:-1] + b"!")

    def fetch(*names, size=None):
        files.fetch([f"{server.url}/{name}" for name in names], CHECKSUM, size, tmp_path / "data" / "file")

    fetch.left = lambda: {path.name: path.read_bytes() for path in (tmp_path / "data").glob("[!.]*")}
    return fetch


def test_mirrors_and_retries_then_no_second_download(server, fetch):
    server.faults = [404, 503, "cut"]
    fetch("gone", "good")
    fetch("good")
    # What the cut one sent was not the file's start, so the fourth fails its checksum.
    assert server.requests == ["/gone", *["/good"] * 4]
    assert fetch.left() == {"file": CONTENT}


@pytest.mark.parametrize(
    ("name", "faults", "message"),
    [
        ("altered", [], "wrong checksum"),
        ("gone", [], "HTTP 404"),
        ("good", ["cut"] * 9, "connection failed or was cut"),
    ],
)
def test_a_failure_leaves_nothing_and_says_what_to_do(server, fetch, name, faults, message):
    server.faults = faults
    with pytest.raises(ValueError, match=f"(?s){message}.*Run again to retry"):
        fetch(name)
    assert fetch.left() == {}


def test_a_cut_download_goes_on_from_where_it_was_even_in_a_later_run(server, fetch):
    server.faults = ["half", 404]
    with pytest.raises(ValueError, match="HTTP 404"):
        fetch("good")
    server.faults = ["half"] * 5
    fetch("good")
    assert server.starts == [0, 7500, 11250, 13125, 14062, 14531, 14765]
    assert fetch.left() == {"file": CONTENT}


@pytest.mark.parametrize("faults", [["half", "no ranges"], ["gzip"], ["marked"]])
def test_servers_that_ignore_what_is_asked(server, fetch, faults):
    server.faults = list(faults)
    fetch("good", size=len(CONTENT))
    assert (fetch.left(), len(server.requests)) == ({"file": CONTENT}, len(faults))


def test_retry_after(server, fetch, monkeypatch):
    pauses = []
    monkeypatch.setattr(files.time, "sleep", pauses.append)
    server.faults = [(429, "7"), (503, formatdate(time.time() + 60, usegmt=True)), (429, "86400")]
    with pytest.raises(ValueError, match="a pause of 1440 minutes"):
        fetch("good")
    assert pauses == [0, 7, pytest.approx(60, abs=10)]


def test_a_file_too_large_for_the_disk_is_not_started(server, fetch):
    with pytest.raises(ValueError, match="disk is too full"):
        fetch("good", size=10**18)
    assert server.requests == []


def test_every_source_has_checksums_and_pinned_versions_go_first():
    for source in SOURCES:
        assert {len(file.checksum) for file in published_files(source).values()} <= {4 + 32, 7 + 64}
    path = "sub-001/ses-01/ieeg/sub-001_ses-01_task-sleep_run-01_ieeg.edf"
    pinned, plain, *_ = addresses("ds004551", published_files("ds004551")[path], None)
    assert "/sub-001/ieeg/sub-001_task-sleep_run-01_ieeg.edf?versionId=" in pinned
    assert plain.endswith(f"/ds004551/{path}")


def test_real_files_match_the_manifests(shared, tmp_path):
    copies = {
        "mnist": "t10k-images-idx3-ubyte.gz",
        "esc50": "audio/4-160999-A-10.wav",
        "eegmmidb": "S004/S004R02.edf",
    }
    for source, path in copies.items():
        file = published_files(source)[path]
        files.fetch(
            addresses(source, file, [str(shared / "data" / source)]),
            file.checksum,
            file.size,
            tmp_path / path,
        )
        assert (tmp_path / path).read_bytes() == (shared / "data" / source / path).read_bytes()


def test_in_the_workflow(study, server, rng):
    for split in "train", "t10k":
        write_idx(
            server.folder / f"{split}-images-idx3-ubyte.gz",
            rng.integers(256, size=(2000, 28, 28), dtype=np.uint8),
        )
    study.config["sources"] = {"mnist": {"mirrors": server.url, "manifest": write_manifest(server.folder)}}
    study.config["datasets"] = {"digits": {"kind": "images", "source": "mnist", "samples": 100}}
    study.run("--dry-run")
    assert server.requests == []

    def small_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1_000_000, 1_000_000))

    study.estimate(fails=True, preexec_fn=small_disk)
    assert "disk is too full" in study.output
    assert list((study.folder / "data" / "mnist").glob("[!.]*")) == []

    server.requests.clear()
    study.estimate()
    assert server.requests == ["/t10k-images-idx3-ubyte.gz"]

    (study.folder / "data").rename(study.folder / "moved {data}")
    study.config["data_dir"] = "moved {data}"
    assert study.estimate() == set()
    study.config["datasets"]["digits"]["samples"] = 150
    assert by_rule(study.estimate())["read_images"] == 1
    assert len(server.requests) == 1


def test_a_model_that_the_hub_lacks_is_named_before_any_embedding(study, server):
    study.environment = {"HF_ENDPOINT": server.url}
    study.config["models"] = {"m": {"source": "nobody/no-model"}}
    study.config["datasets"] = {"d": {"kind": "images", "source": "sklearn_digits", "models": "m"}}
    assert not [job for job in study.estimate(fails=True) if job.startswith("embed")]
    assert "models.m: nobody/no-model (revision main) could not be downloaded" in study.output
