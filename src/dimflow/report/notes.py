"""Notes that differ only in their item and their numbers, said once."""

import re
from collections import defaultdict

MOST_ALIKE = 2


def gathered(notes: list[str]) -> list[str]:
    alike = defaultdict(list)
    for note in notes:
        place, _, text = note.partition(": ")
        # What is left without numbers, lists in brackets, items and plurals.
        alike[place.partition(",")[0], re.sub(r"\(.*?\)|\S*\d\S*|s\b", "", text)].append(
            note.removesuffix(".") + "."
        )
    return [
        line
        for own in alike.values()
        for line in (
            own
            if len(own) <= MOST_ALIKE
            else [f"{own[0]} The table of notes has {len(own) - 1} more like it."]
        )
    ]
