"""Give the items of one dataset the same stride, the same n and matching channels.

An estimate rises with n and with the number of channels, so anything else would confound a comparison.
"""

from collections import defaultdict
from statistics import median, median_low
from typing import Any, NamedTuple, TypedDict

from dimflow.core.errors import InputError, listed
from dimflow.io.settings import Planning

# A recording is named if it cuts the cohort's n below this share of the median recording's.
SHORTENS_BELOW = 0.8
# Recordings that need so many times the median stride do not set the cohort's, if they are at most this share of it.
ODD_STRIDE, MOST_ODD = 4, 1 / 3
FEWEST_SAMPLES = 3
LEAST_SHARED_CHANNELS = 0.5
# Groups give up at most this share of the montage to be compared on the same channels.
MOST_LOST = 0.5


class Timescale(TypedDict):
    """What one item needs, and what it has to share."""

    theiler_window: int
    least_stride: int
    # The rows that each stride leaves, with and without the bursts.
    distinct_by_stride: dict[str, int]
    screened_by_stride: dict[str, int]
    left_out: dict[str, list[list[int]]]
    channels: list[str]
    unusable_channels: list[str]
    unmatched: list[str]
    intracranial: bool
    anonymous_channels: bool
    trials: bool


class Member(NamedTuple):
    # As the user knows it.
    name: str
    subject: str
    needs: Timescale


def plan_cohort(members: dict[str, Member], settings: Planning) -> dict[str, Any]:
    """Any k is checked later, so that a new one changes no plan."""
    series, (_, auto, stride, samples, between) = (
        {item: member.needs for item, member in members.items()},
        settings,
    )
    for entry in set.intersection(*(set(facts["unmatched"]) for facts in series.values())):
        raise InputError(f"{entry} matches no channel. Correct it.")
    stride, notes = _common_stride(members) if auto and not stride else (stride or 1, [])
    kept = {
        item: facts["screened_by_stride" if auto else "distinct_by_stride"].get(str(stride), 0)
        for item, facts in series.items()
    }
    windows = {item: facts["theiler_window"] if auto else 0 for item, facts in series.items()}
    shortest = min(sorted(kept), key=kept.__getitem__)
    leaves = f"{members[shortest].name} leaves {kept[shortest]} distinct samples"
    leaves += f" after thinning by {stride}" if stride > 1 else ""
    if kept[shortest] < FEWEST_SAMPLES:
        raise InputError(
            f"{leaves}, too few for any estimate. Use a longer recording, or list it under 'exclude'."
        )
    if samples is not None and kept[shortest] < samples:
        raise InputError(
            f"{leaves}, fewer than the {samples} asked for. Lower 'samples', or list it under 'exclude'."
        )
    if kept[shortest] < SHORTENS_BELOW * (usual := median(kept.values())):
        notes.append(
            f"{leaves}, so every recording is cut to that from a usual {usual:.0f}. List it under 'exclude'"
            " to keep more."
        )
    columns, matched = _matched_columns(members, between)
    if trimmed := sum(chosen is not None for chosen in columns.values()):
        lost = {
            name
            for item, chosen in columns.items()
            for at, name in enumerate(series[item]["channels"])
            if chosen is not None and at not in chosen
        }
        notes.append(
            f"{trimmed} of {len(series)} recordings lose channels that those compared with them lack:"
            f" {listed(sorted(lost), 40)}."
        )
    items = {item: {"theiler_window": windows[item], "columns": columns[item]} for item in series}
    # Any subset is drawn from the same length of each, or its points would lie closer in time in some.
    # Trials are drawn whole, and from all of the recording.
    shared = {
        "stride": stride,
        "length": (
            kept[shortest]
            if settings.series and not all(facts["trials"] for facts in series.values())
            else None
        ),
        "n": samples or kept[shortest],
    }
    return shared | {"items": items, "notes": notes, "account": shared | {"channels": matched}}


def _common_stride(members: dict[str, Member]) -> tuple[int, list[str]]:
    """The largest that any needs, but for a few odd ones, which would thin all the others to little."""
    needs = sorted((member.needs["least_stride"], member.name) for member in members.values())
    usual = median_low(need for need, _ in needs)
    odd = [(need, name) for need, name in needs if need > ODD_STRIDE * usual]
    if len(odd) > MOST_ODD * len(needs):
        odd = []
    stride, notes = needs[len(needs) - len(odd) - 1][0], []
    if odd:
        notes.append(
            f"{listed(f'{name} needs a stride of {need}' for need, name in odd)}, where the cohort takes"
            f" {stride}. Such a recording is far slower than the rest, and may read too high. Look at it and"
            " list it under 'exclude', or set 'stride' for all."
        )
    if stride > 2 * usual:
        notes.append(
            f"{listed(name for need, name in needs if need == stride)} set the cohort's stride to {stride},"
            f" where {usual} is usual. That lowers every n, and with it the estimates."
        )
    return stride, notes


def _matched_columns(members: dict[str, Member], between: bool) -> tuple[dict[str, list[int] | None], str]:
    """And how items that are compared agree: in the 'same' channels, or only in their 'number'."""
    needs = [member.needs for member in members.values()]
    if any(facts["anonymous_channels"] for facts in needs):
        # Two animals share no unit.
        return _as_many(members, dict.fromkeys(members)), "number"
    unusable = {name for facts in needs for name in facts["unusable_channels"]}
    few_lost = len(unusable) <= MOST_LOST * max(
        len(facts["channels"]) + len(facts["unusable_channels"]) for facts in needs
    )
    if between and (any(facts["intracranial"] for facts in needs) or not few_lost):
        return _as_many(members, _shared_columns(members, False)), "number"
    return _shared_columns(members, between), "same"


def _as_many(members: dict[str, Member], columns: dict[str, list[int] | None]) -> dict[str, list[int] | None]:
    """Each keeps as many as the poorest has, evenly spaced among its own."""
    own = {item: chosen or range(len(members[item].needs["channels"])) for item, chosen in columns.items()}
    least = min(map(len, own.values()))
    return {
        item: (
            [chosen[at * len(chosen) // least] for at in range(least)]
            if len(chosen) > least
            else columns[item]
        )
        for item, chosen in own.items()
    }


def _shared_columns(members: dict[str, Member], across_subjects: bool) -> dict[str, list[int] | None]:
    """Scalp montages are matched by name over the cohort; implants, and bad channels, within a subject."""
    montages: dict[str, list[tuple[str, set[str]]]] = defaultdict(list)
    unusable: dict[str, set[str]] = defaultdict(set)
    groups = {item: subject if facts["intracranial"] else "" for item, (_, subject, facts) in members.items()}
    for item, (name, subject, facts) in members.items():
        montages[groups[item]].append((name, {*facts["channels"], *facts["unusable_channels"]}))
        unusable[subject].update(facts["unusable_channels"])
    shared = {}
    for group, own in montages.items():
        shared[group] = set.intersection(*(montage for _, montage in own))
        widest, channels = max(own, key=lambda member: len(member[1]))
        if len(shared[group]) < LEAST_SHARED_CHANNELS * len(channels):
            odd = min(own, key=lambda member: len(member[1] & channels))[0]
            raise InputError(
                f"the montages differ: {widest} and {odd} have too few channel names in common (the"
                f" recordings share {len(shared[group])} of {len(channels)}). Put them in separate datasets,"
                " or exclude one."
            )
    columns: dict[str, list[int] | None] = {}
    anywhere = set().union(*unusable.values())
    for item, (_, subject, facts) in members.items():
        usable = shared[groups[item]] - (anywhere if across_subjects else unusable[subject])
        chosen = [at for at, name in enumerate(facts["channels"]) if name in usable]
        if facts["channels"] and not chosen:
            raise InputError(f"no channel is usable in every recording of {subject}. Exclude the worst one.")
        columns[item] = chosen if len(chosen) < len(facts["channels"]) else None
    return columns
