"""Name what screening found, by row or by time."""

from typing import Any

from dimflow.arrays import IntArray, spans_of_rows
from dimflow.errors import counted, listed
from dimflow.search.sample import Sample
from dimflow.store import LEFT_OUT


def counts(sample: Sample) -> dict[str, int]:
    """The rows left out for each reason."""
    return {reason: len(sample.left_out.get(reason, ())) for reason in LEFT_OUT}


def entries(sample: Sample, found: dict[str, IntArray]) -> list[dict[str, Any]]:
    """One for each point, and one for each burst."""
    seconds = sample.seconds if sample.facts.get("rate") and any(map(len, found.values())) else None
    names = sample.facts.get("row_names")
    return [
        {
            "reason": reason,
            "first_row": start,
            "last_row": stop - 1,
            "from_seconds": None if seconds is None else round(float(seconds[start]), 3),
            "to_seconds": None if seconds is None else round(float(seconds[stop - 1]), 3),
            "name": names and names[start],
        }
        for reason, rows in found.items()
        for start, stop in (
            spans_of_rows(rows) if reason == "bursts" else [[row, row + 1] for row in rows.tolist()]
        )
    ]


def _place(entry: dict[str, Any]) -> str:
    if entry["name"]:
        return str(entry["name"])
    if entry["from_seconds"] is not None:
        start, end = (f"{entry[key]:.2f}" for key in ("from_seconds", "to_seconds"))
        return f"{start} s" if start == end else f"{start} to {end} s"
    first, last = entry["first_row"], entry["last_row"]
    return f"row {first}" if first == last else f"rows {first} to {last}"


def _described(sample: Sample, found: dict[str, IntArray]) -> str:
    every, parts = entries(sample, found), []
    # In a series, points that follow one another are named as one stretch.
    step = 0 if sample.order == "independent" else 2 * sample.facts.get("stride", 1)
    for reason, noun in LEFT_OUT.items():
        own, stretches = [entry for entry in every if entry["reason"] == reason], list[dict[str, Any]]()
        for entry in own:
            if stretches and reason != "bursts" and entry["first_row"] - stretches[-1]["last_row"] <= step:
                stretches[-1] = stretches[-1] | {key: entry[key] for key in ("last_row", "to_seconds")}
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
