"""Open a recording through MNE, and check what MNE leaves unchecked."""

import re
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from typing import Any

import mne

from dimflow.core.errors import InputError
from dimflow.kinds.recordings.companions import brainvision_files, header_entries

# MNE's warnings about what dimflow does not use.
BESIDE_THE_POINT = re.compile(
    r"naming conventions|(high|low)pass|montage|position|coordinate|fiducial|digiti|dig |measurement date|meas_date"
    r"|birth|patient|subject|DataPoints|Limited \d+ annot|boundary|preload|physical range|scaling factor|impedance",
    re.IGNORECASE,
)
CUT_SHORT = re.compile(r"Invalid tag with only|likely truncated|Split raw file detected but next file")


@contextmanager
def through_mne(notes: list[str]) -> Iterator[None]:
    """Turn MNE's errors into plain ones, and its warnings into notes."""
    with (
        warnings.catch_warnings(record=True) as caught,
        mne.use_log_level("warning"),
        redirect_stdout(sys.stderr),
    ):
        warnings.simplefilter("always")
        try:
            yield
            failure = None
        except (InputError, MemoryError, PermissionError):
            raise
        # MNE's readers raise nearly every kind of exception.
        except Exception as error:
            failure = error
    said = [" ".join(str(one.message).split()) for one in caught if one.category is RuntimeWarning]
    if cut := next(filter(CUT_SHORT.search, [*said, str(failure)]), None):
        raise InputError(f"it is truncated, or a part of it is missing (MNE: {cut}). Copy it again.")
    if failure is not None:
        raise _explained(failure) from None
    notes += [
        f"MNE warned: {text.rstrip('.')}" for text in dict.fromkeys(said) if not BESIDE_THE_POINT.search(text)
    ]


def _explained(error: Exception) -> InputError:
    text = " ".join(str(error).split())
    if needed := re.search(r"pip install ([\w.-]+)|No module named '(\w+)|the module (\w+) is needed", text):
        package = next(filter(None, needed.groups()))
        return InputError(f"reading this format takes the package {package}. Run: pip install {package}")
    if isinstance(error, FileNotFoundError):
        return InputError(f"a file that belongs to it is missing ({text}). Put that beside it.")
    return InputError(
        f"MNE cannot read the file ({type(error).__name__}: {text}). Check that it is whole and opens in MNE,"
        " or list it under 'exclude'."
    )


def open_recording(path: Path, notes: list[str]) -> Any:
    """A Raw, or the Epochs of a file that holds trials. EDF and BDF are opened by their own reader."""
    name = path.name.lower()
    if name.endswith((".vhdr", ".ahdr")):
        return _brainvision(path, notes)
    if name.endswith(".eeg") and (header := path.with_suffix(".vhdr")).exists():
        raise InputError(f"it is the signal of a BrainVision recording. Give its header, {header.name}.")
    if re.search(r"[-_]epo\.fif(\.gz)?$", name):
        return mne.read_epochs(path, proj=False)
    if name.endswith(".set"):
        return _eeglab(path)
    if name.endswith(".mat"):
        return mne.io.read_raw_fieldtrip(path, None)
    # Where two formats share a suffix, read_raw would hide why each of their readers failed.
    if name.endswith(".cnt"):
        with path.open("rb") as file:
            return (
                mne.io.read_raw_ant(path) if file.read(4) in (b"RIFF", b"RF64") else mne.io.read_raw_cnt(path)
            )
    if name.endswith(".dat") and path.with_suffix(".dap").exists():
        return mne.io.read_raw_curry(path)
    if name.endswith("_meg.bin"):
        return mne.io.read_raw_fil(path)
    return mne.io.read_raw(path)


def _eeglab(path: Path) -> Any:
    try:
        raw = mne.io.read_raw_eeglab(path)
    except TypeError as error:
        if "read_epochs_eeglab" not in str(error):
            raise
        return mne.read_epochs_eeglab(path)
    opened, own = Path(raw.filenames[0]), path.with_suffix(".fdt")
    if opened.suffix == ".fdt" and own.exists() and not own.samefile(opened):
        raise InputError(
            f"it names {opened.name} as its signal, though {own.name} lies beside it. Save it again from EEGLAB."
        )
    if opened.suffix == ".fdt" and opened.stat().st_size < 4 * len(raw.ch_names) * raw.n_times:
        raise InputError(f"{opened.name} is truncated: it is shorter than its header says. Copy it again.")
    return raw


def _brainvision(path: Path, notes: list[str]) -> Any:
    entries, files = header_entries(path), brainvision_files(path)
    if "datafile" not in files:
        raise InputError(f"its signal, {entries.get('datafile')}, is missing. Put that beside it.")
    for key, file in files.items():
        if key in entries and file.name != entries[key]:
            notes.append(f"its header names {entries[key]}, which is not there, so {file.name} was read")
    given = {"data_fname": files["datafile"].resolve()}
    given |= {"marker_fname": files["markerfile"].resolve()} if "markerfile" in files else {}
    raw = mne.io.read_raw_brainvision(path, overrides=given)
    if (promised := int(entries.get("datapoints") or 0)) > raw.n_times:
        raise InputError(
            f"{files['datafile'].name} is truncated: its header promises {promised:,} samples, but it holds"
            f" {raw.n_times:,}. Download or copy it again."
        )
    if 0 < promised < raw.n_times and entries.get("dataorientation", "").upper() == "VECTORIZED":
        raise InputError(
            f"{files['datafile'].name} is longer than the {promised:,} samples that its header states, so its"
            " channels cannot be told apart. Export it again."
        )
    return raw
