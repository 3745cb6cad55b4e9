"""Name what screening found, by row or by time."""

from typing import NamedTuple

from dimflow.core.arrays import IntArray, spans_of_rows
from dimflow.core.errors import counted, listed
from dimflow.io.searches import LEFT_OUT
from dimflow.sampling.sample import Sample


class Entry(NamedTuple):
    """One point, or one burst."""

    reason: str
    first_row: int
    last_row: int
    from_seconds: float | None
    to_seconds: float | None
    name: str | None


def counts(sample: Sample) -> dict[str, int]:
    """The rows left out for each reason."""
    return {reason: len(sample.left_out.get(reason, ())) for reason in LEFT_OUT}


def entries(sample: Sample, found: dict[str, IntArray]) -> list[Entry]:
    seconds = sample.seconds if sample.facts.get("rate") and any(map(len, found.values())) else None
    names = sample.facts.get("row_names")

    def time(row: int) -> float | None:
        return None if seconds is None else round(float(seconds[row]), 3)

    return [
        Entry(reason, start, stop - 1, time(start), time(stop - 1), names[start] if names else None)
        for reason, rows in found.items()
        for start, stop in (
            spans_of_rows(rows) if reason == "bursts" else [[row, row + 1] for row in rows.tolist()]
        )
    ]


def _place(entry: Entry) -> str:
    if entry.name:
        return entry.name
    if entry.from_seconds is not None:
        start, end = f"{entry.from_seconds:.2f}", f"{entry.to_seconds:.2f}"
        return f"{start} s" if start == end else f"{start} to {end} s"
    first, last = entry.first_row, entry.last_row
    return f"row {first}" if first == last else f"rows {first} to {last}"


def _described(sample: Sample, found: dict[str, IntArray]) -> str:
    every, parts = entries(sample, found), []
    # In a series, points that follow one another are named as one stretch.
    step = 0 if sample.order == "independent" else 2 * (sample.stride or 1)
    for reason, noun in LEFT_OUT.items():
        own, stretches = [entry for entry in every if entry.reason == reason], list[Entry]()
        for entry in own:
            if stretches and reason != "bursts" and entry.first_row - stretches[-1].last_row <= step:
                stretches[-1] = stretches[-1]._replace(last_row=entry.last_row, to_seconds=entry.to_seconds)
            else:
                stretches.append(entry)
        parts += [f"{counted(len(own), noun)} ({listed(map(_place, stretches))})"] * bool(own)
    text = "; ".join(parts)
    return text + ", counting rows from 0" * ("(row" in text)


def left_out_note(sample: Sample) -> list[str]:
    text = _described(sample, sample.left_out)
    return [f"left out {text}. To keep them, set 'screen' to false"] * bool(text)


def kept_note(sample: Sample, found: dict[str, IntArray]) -> list[str]:
    text = _described(sample, found)
    return [
        f"the published protocol keeps every point, so these may decide the estimates: {text}. To leave them"
        " out, set 'temporal' to auto"
    ] * bool(text)
