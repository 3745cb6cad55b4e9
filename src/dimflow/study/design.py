"""A cohort's design: which of its labels are factors and covariates, and their values for each item."""

import math
import re
from collections import defaultdict
from typing import NamedTuple

from dimflow.core.errors import InputError, listed, suggestion
from dimflow.kinds.items import Item, Remarks
from dimflow.kinds.listings import NO_VALUE
from dimflow.kinds.settings import Design

ALIASES = {"ses": "session", "task": "condition", "acquisition": "acq"}
GROUPS = ("group", "diagnosis")
# Sessions with such names repeat one measurement. Any others, such as on and off, are a contrast.
RETEST = re.compile(
    r"(ses|session|s|visit|v|day|d|t|time|run|wave)?[\W_]*(\d[\dT\W_]*|[a-z]|one|two|three)?|(re)?test|first|second|third",
    re.IGNORECASE,
)
# A numeric factor with more values than this is a continuous score.
MOST_LEVELS = {"between": 5, "within": 10, "covariates": 0}
MOST_CELLS = 200


class Plan(NamedTuple):
    between: list[str]
    within: list[str]
    covariates: list[str]
    # For each of those, every item's value: text for a level, a number for a score, or None.
    values: dict[str, dict[str, str | float | None]]

    @property
    def compares_subjects(self) -> bool:
        return bool(self.between or self.covariates)


def _labels(items: list[Item]) -> dict[str, dict[str, str]]:
    labels: dict[str, dict[str, str]] = defaultdict(dict)
    for item in items:
        for name, value in (*item.factors, ("condition", item.condition), ("session", item.session)):
            if value.lower() not in NO_VALUE or (name == "condition" and value):
                labels[name][item.name] = value
    return dict(labels)


def _varies_within(values: dict[str, str], subjects: dict[str, str]) -> str:
    """A subject who has several values, if any has."""
    first: dict[str, str] = {}
    return next(
        (
            subjects[item]
            for item, value in values.items()
            if first.setdefault(subjects[item], value.lower()) != value.lower()
        ),
        "",
    )


def _by_default(labels: dict[str, dict[str, str]], subjects: dict[str, str]) -> Design:
    """Groups, conditions, and sessions that are no retests. Conditions alone need only the paired tests."""
    parts = [name for name in ("event", "stage") if name in labels and "task" in labels]
    names = [*GROUPS, *(["task", *parts] if parts else ["condition"])]
    names += ["session"] * (not all(map(RETEST.fullmatch, labels.get("session", {}).values())))
    names = [name for name in names if len(set(labels.get(name, {}).values())) > 1]
    within = [name for name in names if _varies_within(labels[name], subjects)]
    between = [name for name in names if name not in within][:1]
    if not between and within in (["condition"], parts):
        return Design()
    return Design(between=between, within=within)


def _number(text: str) -> float | None:
    try:
        return value if math.isfinite(value := float(text.replace(",", "."))) else None
    except ValueError:
        return None


def _typed(name: str, role: str, texts: dict[str, str], remarks: Remarks) -> dict[str, str | float | None]:
    numbers = {item: _number(text) for item, text in texts.items()}
    words = sorted({texts[item] for item, number in numbers.items() if number is None})
    distinct = len(set(numbers.values()) - {None})
    if words and distinct > max(MOST_LEVELS[role], 2 * len(words)):
        raise InputError(
            f"design: '{name}' holds numbers, and also {listed(words)}. Correct those, or leave them empty."
        )
    if not words and distinct > MOST_LEVELS[role]:
        return dict(numbers)
    return {item: remarks.spelling(name, text) for item, text in texts.items()}


def design_of(given: Design | None, items: list[Item], remarks: Remarks) -> Plan:
    subjects, labels = {item.name: item.subject for item in items}, _labels(items)
    if given and any(names for _, names in given) and len(set(subjects.values())) < 2:
        raise InputError("'design' needs several subjects. Give a table of them as the 'path', or remove it.")
    design = given or (_by_default(labels, subjects) if len(set(subjects.values())) > 1 else Design())
    values, used = {}, set()
    for role, name in ((role, name) for role, names in design for name in names):
        if (column := name if name in labels else ALIASES.get(name, name)) not in labels:
            raise InputError(f"design: there is no column or entity '{name}'. {suggestion(name, labels)}")
        varies = _varies_within(labels[column], subjects)
        for wrong, message in (
            (column in used, "is listed twice. Remove one"),
            (
                len({text.lower() for text in labels[column].values()}) < 2,
                "is the same for everyone. Remove it",
            ),
            (role == "between" and varies, f"varies within subject {varies}. List it under 'within'"),
            (role == "within" and not varies, "varies within no subject. List it under 'between'"),
        ):
            if wrong:
                raise InputError(f"design: '{name}' {message}.")
        used.add(column)
        values[name] = dict.fromkeys(subjects) | _typed(name, role, labels[column], remarks)
        if lacking := dict.fromkeys(subjects[item] for item in subjects if item not in labels[column]):
            remarks.notes.append(
                f"'{name}' is missing for subject{'s' * (len(lacking) > 1)} {listed(lacking)}, whom the model"
                " of effects leaves out"
            )
    levels = [
        {one for one in values[name].values() if isinstance(one, str)}
        for name in design.between + design.within
    ]
    if (cells := math.prod(len(own) or 2 for own in levels)) > MOST_CELLS:
        raise InputError(
            f"design: the factors cross in {cells:,} cells, over the limit of {MOST_CELLS}. Give a 'design'"
            " with fewer."
        )
    _note_unused({name: own for name, own in labels.items() if name not in used}, subjects, remarks)
    return Plan(design.between, design.within, design.covariates, values)


def _note_unused(labels: dict[str, dict[str, str]], subjects: dict[str, str], remarks: Remarks) -> None:
    plain = ("condition", "session", "run", "event", "stage")
    varying = [name for name, own in labels.items() if name not in plain and len(set(own.values())) > 1]
    if within := [name for name in varying if name != "task" and _varies_within(labels[name], subjects)]:
        remarks.notes.append(
            f"a subject's items differ in {listed(within)}, which no statistic uses; see 'design'"
        )
    if between := [name for name in varying if not _varies_within(labels[name], subjects)]:
        remarks.notes.append(f"subjects differ in {listed(between)}, which no statistic uses; see 'design'")
