"""Embed a set of stimuli, a batch at a time."""

from pathlib import Path

import numpy as np
from tqdm import tqdm

from dimflow.core.arrays import FloatArray, IntArray, as_points, require_within_limit, runs
from dimflow.core.points import Facts, segments_of
from dimflow.embed.model import Model
from dimflow.kinds.stimuli import Stimuli, first_copies

SHARD = 4096


def sizes_of(model: Model, stimuli: Stimuli, pooling: str) -> IntArray:
    """The number of points that each stimulus gives."""
    lengths = model.survey(stimuli)
    return lengths if pooling == "tokens" and lengths is not None else np.ones(len(stimuli), int)


def rows_of(places: IntArray, sizes: IntArray) -> IntArray:
    """The rows of some stimuli, where all lie one after another with so many rows each."""
    own, starts = sizes[places], (np.cumsum(sizes) - sizes)[places]
    return np.arange(own.sum()) + np.repeat(starts - (np.cumsum(own) - own), own)


def by_token(facts: Facts, sizes: IntArray) -> Facts:
    """Each stimulus becomes a trial of its tokens."""
    if (sizes == 1).all():
        return facts
    owners = np.repeat(np.arange(len(sizes)), sizes).tolist()
    return {
        "row_facts": {name: [own[at] for at in owners] for name, own in facts.get("row_facts", {}).items()},
        "row_names": [facts["row_names"][at] for at in owners] if facts.get("row_names") else [],
        "segments": segments_of(sizes.tolist()),
        "trials": True,
    }


def embed_all(model: Model, stimuli: Stimuli, shards: Path | None = None) -> FloatArray:
    """Finished shards are kept in the folder given, so that an interrupted job resumes from them.

    Repeated stimuli are embedded once, so that rounding cannot make near-twins of them.
    """
    distinct, copy_of = np.unique(first_copies(stimuli), return_inverse=True)
    sizes, parts = sizes_of(model, stimuli, model.pooling)[distinct], []
    model.check_precision(stimuli[distinct[:: max(1, len(distinct) // 32)]])
    with tqdm(total=len(distinct), unit=model.unit, mininterval=2, delay=2) as progress:
        for shard in runs(len(distinct), SHARD):
            path = shards and shards / f"{shard.start}.npy"
            if path and (kept := _finished(path)) is not None:
                progress.update(shard.stop - shard.start)
                parts.append(kept)
                continue
            own, batches, rows = stimuli[distinct[shard]], [], []
            for batch in model.batches(own):
                batches.append(model.embed(own[batch]))
                require_within_limit(
                    float(sizes.sum()) * batches[-1].shape[1], "the embedding", "Set 'samples'."
                )
                rows.append(rows_of(batch, sizes[shard]))
                progress.update(len(batch))
            parts.append(np.concatenate(batches)[np.concatenate(rows).argsort()])
            if path:
                np.save(path, parts[-1])
    return as_points(np.concatenate(parts)[rows_of(copy_of, sizes)])


def _finished(path: Path) -> FloatArray | None:
    try:
        return np.load(path, allow_pickle=False)
    except (OSError, ValueError, EOFError):
        return None
