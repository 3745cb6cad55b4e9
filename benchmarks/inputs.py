"""The benchmarks' inputs. Real ones are downloaded into the data folder if they are not there."""

import os
from collections.abc import Callable
from functools import cache, wraps
from pathlib import Path

import numpy as np

DATA = Path(os.environ.get("DIMFLOW_DATA", "data"))
PREPARED = Path("data") / "benchmarks"


def published(source: str, path: str) -> Path:
    if not (target := DATA / source / path).exists():
        from dimflow.download.catalog import addresses, published_files
        from dimflow.download.files import fetch

        file = published_files(source)[path]
        fetch(addresses(source, file, None), file.checksum, file.size, target)
    return target


def _kept(make: Callable[[], np.ndarray]) -> Callable[[], np.ndarray]:
    @cache
    @wraps(make)
    def load() -> np.ndarray:
        if not (path := PREPARED / f"{make.__name__}.npy").exists():
            PREPARED.mkdir(parents=True, exist_ok=True)
            np.save(path, make())
        return np.load(path).astype(np.float32)

    return load


def _joined_runs(subject: str) -> np.ndarray:
    from dimflow.kinds.recordings import Reading
    from dimflow.kinds.recordings.protocol import to_points
    from dimflow.kinds.recordings.signal import read_recording
    from dimflow.search.distinct import distinct_rows

    paths = [published("eegmmidb", f"{subject}/{subject}R0{run}.edf") for run in range(1, 5)]
    points = np.vstack(
        [
            to_points(read_recording(path), Reading(250, [1, 80], None, None, None, None, True))[0]
            for path in paths
        ]
    )
    # Peers cannot take repeated rows.
    return points[distinct_rows(points)][:75_000, :61]


@_kept
def eeg() -> np.ndarray:
    return _joined_runs("S015")


@_kept
def other_eeg() -> np.ndarray:
    return _joined_runs("S026")


@cache
def cifar_images() -> np.ndarray:
    from dimflow.kinds.images.binaries import read_image_files

    return read_image_files([published("cifar10", "cifar-10-binary.tar.gz")], "test")[0]


def _raw(images: np.ndarray) -> np.ndarray:
    from dimflow.kinds.images.pixels import pixels

    return pixels(images, [16, 32]).astype(np.uint8)


@_kept
def cifar() -> np.ndarray:
    return _raw(cifar_images())


@_kept
def cifar_turned() -> np.ndarray:
    """The test split in six of its rotations and reflections."""
    images = cifar_images()
    return np.vstack(
        [_raw(np.rot90(side, turn, (1, 2))) for side in (images, images[:, :, ::-1]) for turn in range(3)]
    )


@_kept
def embeddings() -> np.ndarray:
    from dimflow.download.weights import fetch_model
    from dimflow.embed.batches import embed_all
    from dimflow.embed.images import ImageModel
    from dimflow.kernels.devices import torch_device

    folder, _ = fetch_model("microsoft/resnet-50", None, PREPARED.parent / "models")
    return embed_all(ImageModel(folder, 64, torch_device("auto")), cifar_images()[:5000])


def noise(n: int, d: int) -> np.ndarray:
    return np.random.default_rng([n, d]).standard_normal((n, d), np.float32)


def clusters(n: int, d: int) -> np.ndarray:
    """Five, each 100,000 of its own widths from the next."""
    return noise(n, d) + np.float32(1e5) * (np.arange(n, dtype=np.float32)[:, None] % 5)
