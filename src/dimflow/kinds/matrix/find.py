"""The matrix or its shards, and its table of covariates."""

import re
from glob import escape, glob
from pathlib import Path

from dimflow.core.errors import InputError, listed
from dimflow.download.catalog import RemoteFile
from dimflow.kinds.items import Item, Remarks, require_file
from dimflow.kinds.matrix.settings import Settings


def _shards(path: str, suffixes: tuple[str, ...], remarks: Remarks) -> list[str]:
    """The files of a folder or pattern, with 2 before 10."""
    if not Path(path).is_dir() and (Path(path).exists() or not re.search(r"[*?[]", path)):
        return [require_file(path)]
    names = glob(f"{escape(path)}/*" if Path(path).is_dir() else path)  # noqa: PTH207
    files = [name for name in names if name.lower().endswith(suffixes) and Path(name).is_file()]
    remarks.set_aside |= dict.fromkeys(sorted(set(names) - set(files)), "not a matrix")
    if len(forms := {re.sub(r"\d+", "*", Path(name).name) for name in files}) != 1 and (
        Path(path).is_dir() or not files
    ):
        found = f"files of several names: {listed(sorted(forms))}" if forms else "no matrix"
        raise InputError(
            f"{path} holds {found}. Give one file, or a pattern for its shards such as part*.npy."
        )
    return sorted(files, key=lambda name: re.sub(r"\d+", lambda number: number[0].zfill(20), name))


def find(dataset: Settings, published: dict[str, RemoteFile], remarks: Remarks) -> list[Item]:
    covariates = [require_file(dataset.covariates)] if dataset.covariates else []
    return [Item(files=(*_shards(dataset.path or "", dataset.suffixes, remarks), *covariates))]
