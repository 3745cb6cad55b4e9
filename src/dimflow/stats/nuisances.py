"""What can shift an estimate without any change in the signal: how much of each it takes, and how to even it out."""

from typing import NamedTuple


class Nuisance(NamedTuple):
    title: str
    # A difference of this size could explain any shift; of the logarithms, if it is `relative`.
    least: float
    # Which way more of it moves an estimate, or 0 for either.
    way: int
    # Formatted with the dataset's `lowest`, `highest` and `usual` values.
    remedy: str
    relative: bool = False
    # A second measure that must move the same way. It tells a nuisance from a gain or a signal.
    second: str = ""
    # A smaller difference, times this, is the most that it could move an estimate, as a share of the estimate.
    slope: float = 0


NUISANCES = {
    "rank": Nuisance("numerical rank", 0.3, 0, "rank: {lowest:.0f}"),
    # Keeping fewer components does not bring back strong ones that were removed, whose loss raises an estimate.
    "recorded_rank": Nuisance("rank before reduction", 0.3, -1, ""),
    "reference": Nuisance(
        "reference (the share of variance that all channels have in common)",
        0.12,
        -1,
        "reference: average",
        second="common_size",
        slope=0.5,
    ),
    "mains": Nuisance("mains", 0.02, 0, "notch: {usual:.0f}", second="mains_size", slope=2),
    "noise_floor": Nuisance("noise floor", 0.2, 1, "noise_floor: {highest:.3g}", True, "noise_share", 0.15),
    "bursts": Nuisance("share of bursts", 0.005, 0, "temporal: auto"),
    "channels_lost": Nuisance("number of channels lost", 1, 0, ""),
    "rate": Nuisance("firing rate", 0.05, 0, "match_rate: {lowest:.3g}", True, slope=1),
    "units": Nuisance("number of units", 1, 0, ""),
    "lag": Nuisance("lag of the delay embedding", 0.05, 0, "delay: {{lag: {usual:.0f}}}", True),
}
