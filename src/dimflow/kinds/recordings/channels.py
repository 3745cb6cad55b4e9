"""Decide which channels of a recording are usable brain signals.

What a file states comes first: a BIDS channels.tsv, then the channels' types, units and prefixes. Names come last.
"""

import re
from collections import Counter
from collections.abc import Sequence
from fnmatch import fnmatchcase
from pathlib import Path
from typing import NamedTuple

from dimflow.core.errors import InputError
from dimflow.io.formats import BRAIN_TYPES
from dimflow.io.tables.read import read_table

NOT_BRAIN = "not a brain channel"
# EDF+ puts one of these, and a space, before a channel's name.
BRAIN_PREFIXES = ("eeg", "ecog", "seeg", "dbs")
OTHER_PREFIXES = (
    "eog",
    "ecg",
    "ekg",
    "emg",
    "erg",
    "mcg",
    "ep",
    "temp",
    "resp",
    "sao2",
    "light",
    "sound",
    "event",
)
SIDE = r"([hvlr]|left|right)?[-_ ]?"
# Amplifiers label whatever is plugged into an EEG input as EEG, so these overrule a prefix.
NEVER_BRAIN = re.compile(
    rf"{SIDE}(eog|ecg|ekg|emg)|[hv]eo[lrud]?$|[lr]oc\d?(-|$)|e[12][-:]?[am][12]$|\$|photic|s[pa]o2|exg ?\d"
    r"|(aux|misc|bip|dc)[-_ ]?\d|trig|status|sti(m|\W?\d)"
)
# These could also name a depth electrode, such as ACC1 in the cingulate or TEMP1 in the temporal lobe.
RARELY_BRAIN = re.compile(
    rf"erg\d|ergo|gsr|eda$|resp|temp(?!oral)|plet|ppg|puls|marker|event|aux|misc|acc|gyro|[xyz]_dir|{SIDE}leg|chin"
    r"|audio|mic|sound|counter|battery|time|sample|packet|interpol|cq_|raw_cq|(air|nasal)?[-_ ]?flow|thor|abd|chest"
    r"|snor|position|body|light|photo|hr$|heart|etco2|co2"
)
# The 10-20 system and its extensions, alone or as the first of a pair.
SCALP = re.compile(r"(fp|af[fp]?|f[fct]?[ct]?|c[bcp]?p?|t[tp]?p?|p[po]?o?|oi?|[inam])(z|\d{1,2}h?)\b")
VOLTS = {"v": 1.0, "mv": 1e-3, "uv": 1e-6, "\u03bcv": 1e-6, "\u00b5v": 1e-6, "\x83\xeav": 1e-6, "nv": 1e-9}


class Choice(NamedTuple):
    """The config's `channels`."""

    types: Sequence[str] | None = None
    include: Sequence[str] = ()
    exclude: Sequence[str] = ()


class Channels(NamedTuple):
    # The type of each that is kept, and the reason for each that is not.
    kept: dict[str, str]
    dropped: dict[str, str]
    # The entries of the choice that matched no channel.
    unmatched: list[str]


def plain_name(name: str) -> str:
    """One spelling for 'Cpz', 'CPz.', 'POL CPz' and 'EEG CPZ-Ref'."""
    return re.sub(r"^(eeg|pol|ecog|seeg)\s+|-(ref|le)\d?$|\.+$", "", name.strip().lower())


def volts_in(unit: str) -> float | None:
    """None for a unit that is no voltage."""
    short = re.sub(r"olts?$", "", unit.strip().lower()).replace("micro", "u").replace("milli", "m")
    return VOLTS.get(short.removeprefix("\xe2"))


def choose_channels(
    types: dict[str, str],
    bads: Sequence[str],
    sidecar: Path | None,
    choice: Choice,
    units: dict[str, str],
    typed: bool,
) -> Channels:
    """`typed` says that the file's 'eeg' is a statement, and not only what MNE calls any channel."""
    names = list(types)
    rows = _listed(names, sidecar)
    guessed = _guessed_types([name for name in names if types[name] == "eeg"], units)
    hits = {
        pattern: {name for name in names if _matches(pattern, name)}
        for pattern in (*choice.include, *choice.exclude)
    }
    included, excluded = (
        set().union(*map(hits.__getitem__, own)) for own in (choice.include, choice.exclude)
    )
    kept, dropped, present = {}, {}, set()
    for name in names:
        row = rows.get(name, {})
        kind = _sidecar_type(row.get("type", ""), types[name]) or (
            types[name] if typed else guessed.get(name, types[name])
        )
        present.add(kind)
        if name in excluded:
            dropped[name] = "as asked"
        elif name in bads or row.get("status", "").lower() == "bad":
            dropped[name] = "marked bad" if name in included or kind in BRAIN_TYPES else NOT_BRAIN
        elif name in included:
            kept[name] = kind if kind in BRAIN_TYPES else "eeg"
        elif rows and not row:
            dropped[name] = "not in channels.tsv"
        elif kind not in BRAIN_TYPES:
            dropped[name] = NOT_BRAIN
        else:
            kept[name] = kind
        if (
            choice.types is not None
            and name not in included
            and kind in BRAIN_TYPES
            and kind not in choice.types
        ):
            kept.pop(name, None)
            dropped[name] = "not of the types asked for"
    unmatched = [f"'{pattern}' in 'channels'" for pattern, found in hits.items() if not found]
    if choice.types and not present & set(choice.types):
        raise InputError(
            f"no channel is of the types {', '.join(choice.types)}; it has"
            f" {', '.join(sorted(present & set(BRAIN_TYPES))) or 'no brain channels'}. Correct 'channels'."
        )
    return Channels(kept, dropped, unmatched)


def _matches(pattern: str, name: str) -> bool:
    wanted = pattern.strip().lower()
    return any(own == wanted or fnmatchcase(own, wanted) for own in (name.lower(), plain_name(name)))


def _listed(names: list[str], sidecar: Path | None) -> dict[str, dict[str, str]]:
    """Each channel's row of a BIDS channels.tsv."""
    rows = read_table(sidecar, ["name", "type"]) if sidecar else []
    by_name = {plain_name(row["name"]): row for row in rows} | {row["name"]: row for row in rows}
    found = {name: row for name in names if (row := by_name.get(name) or by_name.get(plain_name(name)))}
    if rows and not found:
        raise InputError(
            f"no channel in the recording (such as {names[0]}) is named in {sidecar} "
            f"(such as {rows[0]['name']}). Correct the names in that file."
        )
    return found


def _sidecar_type(listed: str, own: str) -> str:
    """In MNE's words, or nothing where the sidecar does not say."""
    listed = listed.lower()
    if listed.startswith(("megmag", "meggrad", "nirs")):
        return own if own in BRAIN_TYPES and own != "eeg" else "grad" if "planar" in listed else "mag"
    return "" if listed in ("", "n/a") else listed


def _prefix(name: str) -> str:
    first, _, rest = name.strip().lower().partition(" ")
    return first if rest else ""


def _guessed_types(names: list[str], units: dict[str, str]) -> dict[str, str]:
    """For channels that the format could not type."""
    plain = {name: plain_name(name) for name in names}
    stems = {name: found[1] for name in names if (found := re.match(r"(\D+)\d+(-.*)?$", plain[name]))}
    contacts = Counter(stems.values())
    prefixed = any(_prefix(name) in BRAIN_PREFIXES for name in names)
    scalp = sum(bool(SCALP.match(own)) for own in plain.values()) >= max(2, len(names) / 4)
    in_volts = any(volts_in(units.get(name, "")) for name in names)

    def guess(name: str) -> str:
        own, prefix, unit = plain[name], _prefix(name), units.get(name, "")
        along = contacts[stems[name]] if name in stems else 0
        if prefix in OTHER_PREFIXES or (in_volts and unit and not volts_in(unit)):
            return "other"
        if prefix in BRAIN_PREFIXES[1:]:
            return prefix
        # Sleep studies call the eyes E1 and E2, where a net's electrodes go on from E3.
        eye = scalp and stems.get(name) == "e" and along <= 2
        if eye or (NEVER_BRAIN.match(own) and not (own[1:3] == "oc" and along >= 4)):
            return "other"
        if prefix == "eeg" or SCALP.match(own) or (along >= 4 and not (scalp and stems[name] == "x")):
            return "eeg"
        unlike_the_rest = (prefixed and along < 3) or (
            scalp and (own[:1] == "x" or not re.search(r"\d", own))
        )
        return "other" if unlike_the_rest or RARELY_BRAIN.match(own) else "eeg"

    return {name: guess(name) for name in names}
