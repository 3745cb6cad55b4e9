"""What a run used, what it set aside and what it did, from the records of its jobs."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from dimflow.errors import listed
from dimflow.store import Record
from dimflow.study.jobs import Jobs

# Each job's rule, wildcards and record.
Made = list[tuple[str, dict[str, str], Record]]
INPUT_COLUMNS = ["dataset", "item", "file", "status", "reason"]
LEFT_OUT_COLUMNS = [
    *(
        "dataset",
        "representation",
        "item",
        "reason",
        "first_row",
        "last_row",
        "from_seconds",
        "to_seconds",
        "name",
    )
]
# What the methods paragraph is written from: a rule's facts, then its settings.
TOLD = {
    "preprocess": (
        (
            "rate",
            "recorded_rate",
            "sensors",
            "projectors",
            "scaled_by_type",
            "limits",
            "trials",
            "excluded_seconds",
        ),
        (
            "band",
            "narrow_band",
            "notch",
            "reference",
            "zscore",
            "duration",
            "annotation",
            "bin",
            "smooth",
            "raw_size",
        ),
    ),
    "plan": (("stride", "length", "n"), ()),
    "neighbors": (("n", "queries", "isolated", "near_duplicates", "bursts"), ("screening", "metric")),
    "layers": (("sketched",), ("options",)),
}


def input_rows(jobs: Jobs, made: Made) -> Iterator[dict[str, str]]:
    strays = {where["dataset"]: record["strays"] for rule, where, record in made if rule == "read_images"}
    for name, view in jobs.views.items():
        if name != view.origin or view.dataset.simulated:
            continue
        rows = [(item.name, file, "used", "") for item in view.items.values() for file in item.files]
        if view.dataset.kind in ("recordings", "audio") and view.dataset.path not in {
            None,
            *(row[1] for row in rows),
        }:
            rows.insert(0, ("", str(view.dataset.path), "used", ""))
        aside = view.remarks.set_aside | {
            f"{rows[0][1]}/{file}": "not an image" for file in strays.get(name, [])
        }
        for row in [*rows, *(("", file, "set aside", reason) for file, reason in aside.items())]:
            yield dict(zip(INPUT_COLUMNS, (name, *row), strict=True))


def left_out_rows(made: Made) -> Iterator[dict[str, Any]]:
    return (where | entry for rule, where, record in made if rule == "neighbors" for entry in record["named"])


def notes_of(jobs: Jobs, made: Made) -> list[str]:
    """The items of a dataset that share a note share a line."""
    items = defaultdict(list)
    for _, where, record in made:
        through = f" through {model}" if (model := where.get("representation", "raw")) != "raw" else ""
        for note in record.get("notes", []):
            items[f"{where['dataset']}{through}", note].append(where.get("item", "all"))
    return jobs.notes + [
        f"{dataset}{'' if 'all' in own else ', ' + listed(own, 5)}: {note}"
        for (dataset, note), own in items.items()
    ]


def steps_taken(made: Made) -> dict[str, dict[str, list[Record]]]:
    """For each dataset and rule: what its jobs did, with those that did the same listed once."""
    taken: dict[str, dict[str, list[Record]]] = defaultdict(lambda: defaultdict(list))
    for rule, where, record in made:
        if rule in TOLD:
            facts, settings = TOLD[rule]
            step = {key: record.get(key) for key in facts} | {
                key: record["settings"].get(key) for key in settings
            }
            if rule == "preprocess":
                step["excluded_seconds"] = [
                    why for why, seconds in (step["excluded_seconds"] or {}).items() if seconds
                ]
            if step not in taken[where["dataset"]][rule]:
                taken[where["dataset"]][rule].append(step)
    return taken
