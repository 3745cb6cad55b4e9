"""Group sound files into classes, each of which is one item."""

from collections import defaultdict
from pathlib import Path

from dimflow.download.catalog import RemoteFile
from dimflow.errors import InputError
from dimflow.formats import SOUNDS
from dimflow.study.datasets import Audio
from dimflow.study.items import Item, matches, named_uniquely, require_file, require_matches, select
from dimflow.tables import read_table


def find_audio(dataset: Audio, published: dict[str, RemoteFile]) -> list[Item]:
    clips = (
        _clips(Path(dataset.path))
        if dataset.path
        else [(file.path, file.condition) for file in published.values()]
    )
    if not clips:
        raise InputError(f"{dataset.path} holds no sound files ({', '.join(SOUNDS)}). Correct the path.")
    require_matches(dataset.exclude, [file for file, _ in clips])
    classes = defaultdict(list)
    spellings: dict[str, str] = {}
    for file, name in clips:
        if not any(matches(pattern, file) for pattern in dataset.exclude):
            classes[spellings.setdefault(name.lower(), name)].append(
                require_file(file) if dataset.path else file
            )
    if not classes:
        raise InputError("no sound file is left. Check 'exclude'.")
    items = [Item(name, tuple(sorted(files)), condition=name) for name, files in sorted(classes.items())]
    return select(named_uniquely(items), classes=("condition", dataset.classes))


def _clips(path: Path) -> list[tuple[str, str]]:
    if (meta := path / "meta" / "esc50.csv").is_file():
        # ESC-50's table lists all 2,000 clips, of which a local copy may hold any part.
        listed = [
            (path / "audio" / row["filename"], row["category"])
            for row in read_table(meta, ["filename", "category"])
        ]
        return [(str(file), name) for file, name in listed if file.is_file()]
    if path.is_dir():
        files = [file.relative_to(path) for file in sorted(path.rglob("*")) if file.suffix.lower() in SOUNDS]
        shown = [file for file in files if not any(part.startswith(".") for part in file.parts)]
        return [
            (str(path / file), file.parts[0] if len(file.parts) > 1 else path.resolve().name)
            for file in shown
        ]
    if Path(require_file(path)).suffix.lower() in SOUNDS:
        return [(str(path), path.stem)]
    rows = read_table(path, ["path", "condition"])
    return [(str(path.parent / row["path"].replace("\\", "/")), row["condition"]) for row in rows]
