"""Small simulated files in the publishers' layouts."""

import gzip
import hashlib
import io
import tarfile

import numpy as np
from edfio import Edf, EdfSignal
from scipy.signal import lfilter

SCALP = ["Fp1", "Fpz", "Fz", "Cz", "CPz", "Pz", "O1", "O2"]


def idx_bytes(array):
    code = 0x08 if array.dtype == np.uint8 else 0x0C
    return bytes([0, 0, code, array.ndim]) + np.array(array.shape, ">i4").tobytes() + array.tobytes()


def write_idx(path, array):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(gzip.compress(idx_bytes(array)) if path.suffix == ".gz" else idx_bytes(array))
    return path


def write_tar(path, members):
    path.parent.mkdir(parents=True, exist_ok=True)
    with tarfile.open(path, "w:gz") as archive:
        for name, data in members.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(data)
            archive.addfile(entry, io.BytesIO(data))
    return path


def cifar_bytes(images, *labels):
    planes = images.transpose(0, 3, 1, 2).reshape(len(images), -1)
    return np.column_stack([*labels, planes]).astype(np.uint8).tobytes()


def microvolts(seed, seconds=8, rate=250, channels=8, dimension=5, memory=0.3):
    rng = np.random.default_rng(seed)
    sources = lfilter([1], [1, -memory], rng.standard_normal((dimension, round(seconds * rate))))
    return 5 * np.linalg.qr(rng.standard_normal((channels, channels))).Q[:, :dimension] @ sources


def write_edf(path, signals, rate=250, names=SCALP, annotations=None):
    path.parent.mkdir(parents=True, exist_ok=True)
    ranges = {"physical_range": (-500, 500), "digital_range": (-32767, 32767), "physical_dimension": "uV"}
    labelled = [
        EdfSignal(signal, rate, label=name, **ranges) for signal, name in zip(signals, names, strict=True)
    ]
    Edf(labelled, annotations=annotations).write(path)
    return path


def write_mixed_edf(path, signals, annotations=()):
    """From a name, values, a rate and a unit for each channel."""
    labelled = [
        EdfSignal(values, rate, label=name, physical_dimension=unit) for name, values, rate, unit in signals
    ]
    Edf(labelled, annotations=annotations).write(path)
    return path


def cloud(seed, n=300, dimension=3, columns=10):
    rng = np.random.default_rng(seed)
    return rng.normal(size=(n, dimension)) @ rng.normal(size=(dimension, columns))


def write_cohort(folder, subjects, seconds=8):
    lines = ["path\tsubject\tcondition"]
    for subject in range(subjects):
        for condition, dimension in ("low", 3), ("high", 6):
            signals = microvolts([subject, dimension], seconds, dimension=dimension)
            if not (path := folder / f"s{subject}_{condition}.edf").exists():
                write_edf(path, signals)
            lines.append(f"{path.name}\t00{subject}\t{condition}")
    (folder / "cohort.tsv").write_text("\n".join(lines) + "\n")
    return str(folder / "cohort.tsv")


def write_brainvision(stem, signals, names, cut_bytes=0):
    """As FieldTrip wrote ds004148: float32, multiplexed, 500 Hz, CRLF."""
    stem.parent.mkdir(parents=True, exist_ok=True)
    header = [
        "Brain Vision Data Exchange Header File Version 1.0",
        *("[Common Infos]", f"DataFile={stem.name}.eeg", f"MarkerFile={stem.name}.vmrk", "DataFormat=BINARY"),
        *("DataOrientation=MULTIPLEXED", f"NumberOfChannels={len(names)}", "SamplingInterval=2000"),
        *("[Binary Infos]", "BinaryFormat=IEEE_FLOAT_32", "[Channel Infos]"),
        *(f"Ch{number}={name},,1" for number, name in enumerate(names, 1)),
    ]
    markers = [
        "Brain Vision Data Exchange Marker File, Version 1.0",
        "[Marker Infos]",
        "Mk1=Stimulus,S 33,1,1,0",
    ]
    for suffix, lines in (".vhdr", header), (".vmrk", markers):
        stem.with_suffix(suffix).write_bytes("\r\n".join([*lines, ""]).encode())
    data = signals.T.astype("<f4").tobytes()
    stem.with_suffix(".eeg").write_bytes(data[: len(data) - cut_bytes])


def write_channels(path, rows):
    path.write_bytes(
        "\r\n".join(["name\ttype\tunits\tstatus", *(f"{n}\t{t}\tµV\t{s}" for n, t, s in rows), ""]).encode()
    )


def write_manifest(folder, condition=lambda path: ""):
    lines = ["path\tbytes\tchecksum\tcondition"]
    for path in sorted(file for file in folder.rglob("*") if file.is_file()):
        data = path.read_bytes()
        lines.append(
            f"{path.relative_to(folder)}\t{len(data)}\tmd5:{hashlib.md5(data).hexdigest()}\t{condition(path)}"
        )
    manifest = folder.with_suffix(".tsv")
    manifest.write_text("\n".join(lines) + "\n")
    return str(manifest)
