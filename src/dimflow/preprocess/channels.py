"""Decide which channels of a recording are usable brain signals."""

import re
from pathlib import Path

from dimflow.errors import InputError
from dimflow.tables import read_table

BRAIN_TYPES = {"eeg", "ecog", "seeg", "dbs", "mag", "grad"}
# EDF and BrainVision files carry no types, so these are told by name.
NOT_BRAIN = re.compile(
    r"([hvlr]|left|right)?[-_"
    r" ]?(eog|ecg|ekg|emg)|exg\d|erg\d|gsr|eda$|resp|temp(?!oral|\d{2})|plet|ppg|spo2|sao2"
    r"|pulse|photic|status|trig|marker|event|sti(m|\W?\d)|aux|misc|dc\d|acc|gyro|[xyz]_dir|chin"
)


def plain_name(name: str) -> str:
    """One spelling for 'Cpz', 'CPz.', 'POL CPz' and 'EEG CPZ-Ref'."""
    return re.sub(r"^(eeg|pol|ecog|seeg)\s+|-(ref|le)\d?$|\.+$", "", name.strip().lower())


def unusable_channels(
    names: list[str], types: list[str], bads: list[str], sidecar: Path | None
) -> dict[str, str]:
    """The reason to drop each channel that is not usable. A BIDS channels.tsv overrules the file's own types."""
    listed = (
        {plain_name(row["name"]): row for row in read_table(sidecar, ["name", "type"])} if sidecar else {}
    )
    if listed and not any(plain_name(name) in listed for name in names):
        raise InputError(
            f"no channel in the recording (such as {names[0]}) is named in {sidecar} "
            f"(such as {next(iter(listed.values()))['name']}). Correct the names in that file."
        )
    reasons = {}
    for name, kind in zip(names, types, strict=True):
        row = listed.get(plain_name(name), {})
        if listed and not row:
            reasons[name] = "not in channels.tsv"
        elif not _is_brain(name, kind, row.get("type")):
            reasons[name] = "not a brain channel"
        elif name in bads or row.get("status", "").lower() == "bad":
            reasons[name] = "marked bad"
    return reasons


def _is_brain(name: str, kind: str, listed_type: str | None) -> bool:
    if listed_type is not None:
        return listed_type.lower() in BRAIN_TYPES or listed_type.upper().startswith(("MEGMAG", "MEGGRAD"))
    return kind in BRAIN_TYPES and not NOT_BRAIN.match(plain_name(name))
