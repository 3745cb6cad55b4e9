"""Name the files that hold one split of an image set."""

import re
from pathlib import Path

from dimflow.core.errors import InputError, refuse_options
from dimflow.download.catalog import RemoteFile
from dimflow.io.folders import IMAGE_SUFFIXES, list_images
from dimflow.io.formats import ARRAY_FILES, COLUMNAR, SPLIT_FILES
from dimflow.kinds.images import DEFAULT_SPLIT
from dimflow.kinds.images.settings import Settings
from dimflow.kinds.items import Item, Remarks, require_file


def find(dataset: Settings, published: dict[str, RemoteFile], remarks: Remarks) -> list[Item]:
    split, where = dataset.split or DEFAULT_SPLIT, dataset.path or str(dataset.source)
    is_folder = bool(dataset.path) and Path(where).is_dir()
    if is_folder or not where.lower().endswith((*ARRAY_FILES, *COLUMNAR)):
        refuse_options(f"{where}, which is no file of arrays", key=dataset.key, labels=dataset.labels)
    if not is_folder and where.lower().endswith((*ARRAY_FILES, *COLUMNAR, *IMAGE_SUFFIXES)):
        refuse_options(f"{where}, which has no splits", split=dataset.split)
    if not is_folder or any(_of_split(list(map(str, Path(where).iterdir())), other) for other in SPLIT_FILES):
        refuse_options(f"{where}, which is no folder of pictures", exclude=dataset.exclude)
    if dataset.source in dataset.built_in:
        if dataset.split:
            raise InputError(f"{dataset.source} has no splits. Remove 'split'.")
        return [Item()]
    if dataset.path is None:
        present = list(published)
        mains = present if len(present) == 1 else _of_split(present, split)
    elif (path := Path(dataset.path)).is_dir():
        present = sorted(map(str, path.iterdir()))
        mains = _of_split(present, split)
        if not any(_of_split(present, other) for other in SPLIT_FILES):
            folder = path / dataset.split if dataset.split else path
            if not list_images(folder, dataset.exclude)[0]:
                raise InputError(
                    f"{folder} holds no images ({', '.join(IMAGE_SUFFIXES)}). Correct 'path' or 'split'."
                )
            return [Item(files=(str(folder),))]
    else:
        mains, present = [require_file(path)], list(map(str, path.parent.iterdir()))
        for other in SPLIT_FILES.keys() - {split} if dataset.split else ():
            if _of_split(mains, other):
                raise InputError(
                    f"{path.name} is the {other} split, not '{split}'. Correct 'path' or 'split'."
                )
    if not mains:
        raise InputError(f"{dataset.path or dataset.source} has no '{split}' split. Choose another 'split'.")
    # A folder often holds an IDX file both packed and unpacked.
    mains = mains if mains[0].endswith(".bin") else mains[:1]
    return [Item(files=(*mains, *_labels_of(mains[0], present)))]


def _of_split(paths: list[str], split: str) -> list[str]:
    return [path for path in paths if re.fullmatch(SPLIT_FILES[split], Path(path).name)]


def _labels_of(images: str, present: list[str]) -> list[str]:
    name = Path(images).name
    names = {
        re.sub(r"images(.)idx3", r"labels\1idx1", name),
        name.replace("images-idx3-ubyte", "labels-idx2-int"),
        name.replace("_X.bin", "_y.bin"),
    }
    return [path for path in present if Path(path).name in names - {name}][:1]
