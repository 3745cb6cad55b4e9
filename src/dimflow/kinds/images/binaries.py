"""The binary layouts of MNIST and its relatives (IDX), CIFAR and STL-10.

Archives are read in memory and never extracted, so no member can be written anywhere.
"""

import gzip
import math
import re
import tarfile
import zlib
from pathlib import Path, PurePosixPath

import numpy as np

from dimflow.core.arrays import ImageArray, IntArray, require_within_limit
from dimflow.core.errors import InputError
from dimflow.io.formats import ARCHIVES, SPLIT_FILES

IDX_TYPES = {0x08: "u1", 0x0C: ">i4"}
UNREADABLE = (EOFError, gzip.BadGzipFile, tarfile.TarError, zlib.error)

Labelled = tuple[ImageArray, IntArray | None]


def read_image_files(files: list[Path], split: str) -> Labelled:
    """Images as n x height x width x channels, and their labels where the files hold any."""
    first = files[0]
    try:
        if first.name.lower().endswith(ARCHIVES):
            return _read_members(_archive_members(first, split))
        if first.suffix.lower() == ".bin":
            return _read_members({path.name: path.read_bytes() for path in files})
        images = _read_idx(first)
        labels = _read_idx(files[1]) if len(files) > 1 else None
    except UNREADABLE as error:
        raise InputError(f"{first} is truncated or damaged ({error}). Download or copy it again.") from None
    if images.ndim != 3 or images.dtype != np.uint8:
        raise InputError(
            f"{first} holds labels, not images. Give the path of the file with 'images' in its name."
        )
    if labels is not None and len(labels) != len(images):
        raise InputError(
            f"{files[1]} has {len(labels)} labels for {len(images)} images. Replace or remove it."
        )
    # QMNIST has eight numbers for each image, of which the first is the digit.
    return images[..., None], None if labels is None else labels.reshape(len(labels), -1)[:, 0]


def _read_idx(path: Path) -> np.ndarray:
    with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
        magic = file.read(4)
        if len(magic) < 4 or magic[:2] != b"\0\0" or magic[2] not in IDX_TYPES:
            raise InputError(
                f"{path} is not an IDX, CIFAR or STL-10 binary file. See docs/inputs.md for the formats."
            )
        shape, dtype = [int.from_bytes(file.read(4)) for _ in range(magic[3])], np.dtype(IDX_TYPES[magic[2]])
        require_within_limit(math.prod(shape), str(path), "Use a smaller file.")
        data = file.read((expected := math.prod(shape) * dtype.itemsize) + 1)
    if len(data) != expected:
        raise InputError(
            f"{path} is truncated or damaged: its header promises {expected} bytes of data, but it has {len(data)}. "
            "Download or copy it again."
        )
    return np.frombuffer(data, dtype).reshape(shape)


def _archive_members(path: Path, split: str) -> dict[str, bytes]:
    members, others = {}, set()
    with tarfile.open(path) as archive:
        for member in archive:
            name = PurePosixPath(member.name).name
            if not (member.isfile() and name.endswith(".bin")):
                continue
            # STL-10's labels go with its images.
            images = name.replace("_y.bin", "_X.bin")
            splits = {other for other, pattern in SPLIT_FILES.items() if re.fullmatch(pattern, images)}
            others |= splits
            if split in splits:
                require_within_limit(member.size, name, "Use a smaller file.")
                file = archive.extractfile(member)
                assert file is not None
                members[name] = file.read()
    if members:
        return members
    if others:
        raise InputError(f"{path} has no '{split}' split. Set split to {' or '.join(sorted(others))}.")
    raise InputError(
        f"{path} holds no CIFAR or STL-10 binary files. Use the binary version; the Python version is "
        "a pickle, which is never opened."
    )


def _records(name: str, data: bytes, size: int) -> ImageArray:
    if not data or len(data) % size:
        raise InputError(
            f"{name} is truncated or damaged: {len(data)} bytes is no multiple of {size}. Download or copy it"
            " again."
        )
    return np.frombuffer(data, np.uint8).reshape(-1, size)


def _read_members(members: dict[str, bytes]) -> Labelled:
    if stl := next((name for name in members if name.endswith("_X.bin")), None):
        # STL-10 is column-major.
        images = _records(stl, members[stl], 3 * 96 * 96).reshape(-1, 3, 96, 96).transpose(0, 3, 2, 1)
        labels = np.frombuffer(members.get(stl.replace("_X", "_y"), b""), np.uint8)
        if len(labels) not in (0, len(images)):
            raise InputError(
                f"{stl} is truncated: it has {len(images)} images for {len(labels)} labels. Copy it again."
            )
        return images, labels if len(labels) else None
    # CIFAR-100 has a coarse label byte before the fine one.
    label_bytes = 1 if "batch" in min(members) else 2
    records = np.concatenate([_records(name, members[name], label_bytes + 3072) for name in sorted(members)])
    return records[:, label_bytes:].reshape(-1, 3, 32, 32).transpose(0, 2, 3, 1), records[:, label_bytes - 1]
