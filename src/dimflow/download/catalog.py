"""Where each published dataset lives. Its files and checksums are in manifests/."""

import csv
from functools import cache
from importlib.util import find_spec
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from dimflow.core.errors import InputError
from dimflow.io.tables.read import read_table


class Source(NamedTuple):
    kind: str
    addresses: tuple[str, ...]
    credit: str


class RemoteFile(NamedTuple):
    path: str
    checksum: str
    size: int | None = None
    # A pinned address, relative to the publisher's, where the plain one may since have changed.
    pinned: str = ""
    condition: str = ""


GITHUB = "https://raw.githubusercontent.com"
OPENNEURO = "https://s3.amazonaws.com/openneuro.org"
TORONTO = ("https://www.cs.toronto.edu/~kriz", "https://cave.cs.toronto.edu/kriz")

SOURCES = {
    "mnist": Source(
        "images",
        (
            "https://ossci-datasets.s3.amazonaws.com/mnist",
            "https://storage.googleapis.com/cvdf-datasets/mnist",
        ),
        "MNIST: LeCun, Cortes and Burges (2010)",
    ),
    "qmnist": Source(
        "images",
        (f"{GITHUB}/facebookresearch/qmnist/94061367ec2e099ea18c553c75727ecf849ddb9b",),
        "QMNIST: Yadav and Bottou (2019), BSD licence",
    ),
    "fashion_mnist": Source(
        "images",
        (
            f"{GITHUB}/zalandoresearch/fashion-mnist/b2617bb6d3ffa2e429640350f613e3291e10b141/data/fashion",
            "http://fashion-mnist.s3-website.eu-central-1.amazonaws.com",
        ),
        "Fashion-MNIST: Xiao, Rasul and Vollgraf (2017), MIT licence",
    ),
    "kmnist": Source(
        "images",
        ("http://codh.rois.ac.jp/kmnist/dataset/kmnist",),
        "KMNIST: Clanuwat et al. (2018), CC BY-SA 4.0",
    ),
    "cifar10": Source("images", TORONTO, "CIFAR-10: Krizhevsky (2009)"),
    "cifar100": Source("images", TORONTO, "CIFAR-100: Krizhevsky (2009)"),
    "stl10": Source(
        "images", ("http://ai.stanford.edu/~acoates/stl10",), "STL-10: Coates, Ng and Lee (2011)"
    ),
    "esc50": Source(
        "audio",
        (f"{GITHUB}/karolpiczak/ESC-50/33c8ce9eb2cf0b1c2f8bcf322eb349b6be34dbb6",),
        "ESC-50: Piczak (2015), CC BY-NC 3.0",
    ),
    "ds004148": Source(
        "recordings",
        (f"{OPENNEURO}/ds004148", f"{GITHUB}/OpenNeuroDatasets/ds004148/1.0.1"),
        "OpenNeuro ds004148 1.0.1: Wang, Duan, Dong, Ding and Lei (2022), CC0",
    ),
    "ds004551": Source(
        "recordings",
        (f"{OPENNEURO}/ds004551", f"{GITHUB}/OpenNeuroDatasets/ds004551/1.0.6"),
        "OpenNeuro ds004551 1.0.6: Sakakura et al. (2023), CC0",
    ),
    "eegmmidb": Source(
        "recordings",
        (
            "https://physionet-open.s3.amazonaws.com/eegmmidb/1.0.0",
            "https://physionet.org/files/eegmmidb/1.0.0",
        ),
        "PhysioNet eegmmidb 1.0.0: Schalk et al. (2004); Goldberger et al. (2000), ODC-By 1.0",
    ),
}
EEGMMIDB_RUNS = {"01": "eyes_open", "02": "eyes_closed", "03": "fist_movement", "04": "imagined_movement"}


@cache
def published_files(source: str, manifest: str | None = None) -> dict[str, RemoteFile]:
    """A source's files by path, from its own manifest or from the one given."""
    if manifest is not None:
        rows = read_table(Path(manifest), ["path", "checksum"])
    elif source == "eegmmidb":
        rows = _eegmmidb_rows()
    else:
        with (Path(__file__).with_name("manifests") / f"{source}.tsv").open(encoding="utf-8") as file:
            rows = list(csv.DictReader(file, delimiter="\t"))
    files = {}
    for row in rows:
        path, size = row["path"], row.get("bytes")
        if path.startswith("/") or ".." in PurePosixPath(path).parts:
            raise InputError(
                f"{manifest} lists {path}, which is outside the data folder. Use relative paths."
            )
        pinned = f"{row.get('old_path') or path}?versionId={row['version']}" if row.get("version") else ""
        files[path] = RemoteFile(
            path, row["checksum"], int(size) if size else None, pinned, row.get("condition", "")
        )
    return files


def _eegmmidb_rows() -> list[dict[str, str]]:
    """MNE ships PhysioNet's checksums. They are found without importing MNE, which is slow."""
    spec = find_spec("mne")
    assert spec is not None
    assert spec.origin is not None
    lines = (Path(spec.origin).parent / "data" / "eegbci_checksums.txt").read_text().splitlines()
    return [
        {"path": path, "checksum": f"sha256:{checksum}", "condition": EEGMMIDB_RUNS[path[-6:-4]]}
        for path, checksum in map(str.split, lines)
        if path.endswith(".edf") and path[-6:-4] in EEGMMIDB_RUNS
    ]


def addresses(source: str, file: RemoteFile, mirrors: list[str] | None) -> list[str]:
    """Where to try, in order. Mirrors replace the publisher's addresses."""
    bases = mirrors or SOURCES[source].addresses
    pinned = [f"{bases[0]}/{file.pinned}"] if file.pinned and not mirrors else []
    return pinned + [f"{base.rstrip('/')}/{file.path}" for base in bases]
