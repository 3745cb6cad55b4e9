"""Each draw is an item."""

from dimflow.download.catalog import RemoteFile
from dimflow.kinds.items import Item, Remarks
from dimflow.kinds.synthetic.settings import Settings


def find(dataset: Settings, published: dict[str, RemoteFile], remarks: Remarks) -> list[Item]:
    return [Item(f"draw{draw}") for draw in range(1, dataset.draws + 1)]
