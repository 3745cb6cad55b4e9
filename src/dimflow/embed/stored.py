"""What the jobs that run a model read."""

from pathlib import Path

from dimflow.core.points import Facts
from dimflow.download.weights import fetch_model
from dimflow.embed.settings import Embedding
from dimflow.kinds.images.pixels import shrink_to_grey
from dimflow.kinds.stimuli import Stimuli, stored_stimuli


def stimuli_for(settings: Embedding, array: Path, record: Path) -> tuple[Stimuli, Facts]:
    images, facts = stored_stimuli(array, record)
    return shrink_to_grey(images, settings.shrink_to) if settings.shrink_to else images, facts


def model_for(
    settings: Embedding, given: Path | None, data: Path
) -> tuple[Path, str | None, dict[str, Path]]:
    """The model's folder, and what it is known by: its commit if it came from the hub, and else its files."""
    if settings.weights:
        return Path(), None, {settings.weights: Path(settings.weights)}
    if ((folder := given or Path(settings.source)) / "config.json").is_file():
        return folder, None, {str(path): path for path in folder.iterdir()}
    # It has been fetched, so this only looks it up.
    return *fetch_model(settings.source, settings.revision, data / "models"), {}
