"""The matrix, and its table of covariates."""

from dimflow.download.catalog import RemoteFile
from dimflow.kinds.items import Item, Remarks, require_file
from dimflow.kinds.matrix.settings import Settings


def find(dataset: Settings, published: dict[str, RemoteFile], remarks: Remarks) -> list[Item]:
    return [Item(files=tuple(map(require_file, filter(None, [dataset.path, dataset.covariates]))))]
