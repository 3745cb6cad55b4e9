"""A population's file, with those that Suite2p keeps beside it and its table of covariates."""

from pathlib import Path

from dimflow.download.catalog import RemoteFile
from dimflow.io.formats import SUITE2P
from dimflow.kinds.items import Item, Remarks, require_file
from dimflow.kinds.population.settings import Settings


def find(dataset: Settings, published: dict[str, RemoteFile], remarks: Remarks) -> list[Item]:
    files = [dataset.path, dataset.covariates]
    if dataset.path and Path(dataset.path).is_dir():
        files[0] = str(Path(dataset.path, "F.npy"))
    if (main := Path(files[0] or "")).name in SUITE2P:
        beside = (main.parent / name for name in (SUITE2P[main.name], "iscell.npy"))
        files += [str(file) for file in beside if file.is_file()]
    return [Item(files=tuple(map(require_file, filter(None, files))))]
