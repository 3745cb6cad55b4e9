"""Read named arrays from NumPy, MATLAB, HDF5, AnnData, safetensors and torch files. No pickled object is ever built."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from dimflow.core.arrays import require_within_limit
from dimflow.core.errors import InputError

# For each array: its shape, and how to load it.
Contents = dict[str, tuple[tuple[int, ...], Callable[[], Any]]]


@contextmanager
def readable(kind: str) -> Iterator[None]:
    """Each library raises errors of its own for a damaged file."""
    try:
        yield
    except (InputError, MemoryError, PermissionError):
        raise
    except Exception as error:
        if "pickl" in repr(error).lower() or "Python objects" in str(error):
            raise InputError(
                f"it is not a {kind} file of numbers: it holds Python objects, and pickles never are opened."
                " Save a plain array."
            ) from None
        raise InputError(f"it is truncated, or is not a {kind} file ({error}). Save it again.") from None


def _npy(path: Path) -> Contents:
    array = np.lib.format.open_memmap(path, mode="r")
    return {path.stem: (array.shape, lambda: array)}


def _npz(path: Path) -> Contents:
    from zipfile import ZipFile

    contents: Contents = {}
    archive = np.load(path, allow_pickle=False)
    with ZipFile(path) as members:
        for name in archive.files:
            with members.open(f"{name}.npy") as file:
                old = np.lib.format.read_magic(file) == (1, 0)
                shape, *_ = (
                    np.lib.format.read_array_header_1_0 if old else np.lib.format.read_array_header_2_0
                )(file)
            contents[name] = shape, lambda name=name: archive[name]  # type: ignore[misc]
    return contents


def _hdf5(path: Path) -> Contents:
    import h5py

    contents: Contents = {}

    def note(name: str, node: Any) -> None:
        if isinstance(node, h5py.Dataset) and node.shape is not None and not name.startswith("#"):
            # MATLAB writes column-major, so its arrays appear with their axes reversed.
            flip = "MATLAB_class" in node.attrs
            load = (
                (lambda: node.asstr()[()])
                if h5py.check_string_dtype(node.dtype)
                else lambda: node[()].T if flip else node[()]
            )
            contents[name] = node.shape[::-1] if flip else node.shape, load

    h5py.File(path, "r").visititems(note)
    return contents


def _matlab(path: Path) -> Contents:
    import h5py
    from scipy import io, sparse

    if h5py.is_hdf5(path):
        return _hdf5(path)

    def load(name: str) -> Any:
        array = io.loadmat(path, variable_names=[name])[name]
        return array.toarray() if sparse.issparse(array) else array

    return {name: (shape, lambda name=name: load(name)) for name, shape, _ in io.whosmat(path)}  # type: ignore[misc]


def _safetensors(path: Path) -> Contents:
    from safetensors import safe_open

    file = safe_open(path, "numpy")

    def load(name: str) -> Any:
        # NumPy has no bfloat16.
        plain = file.get_slice(name).get_dtype() != "BF16"
        return file.get_tensor(name) if plain else safe_open(path, "torch").get_tensor(name).float().numpy()

    names = file.keys()
    return {name: (tuple(file.get_slice(name).get_shape()), lambda name=name: load(name)) for name in names}  # type: ignore[misc]


def _torch(path: Path) -> Contents:
    """A tensor, a list of them as rows, or a dict of those. `weights_only` builds no other objects."""
    import torch

    def entries(name: str, value: Any) -> Iterator[tuple[str, Any]]:
        if isinstance(value, dict):
            for key, inner in value.items():
                yield from entries(f"{name}/{key}".lstrip("/"), inner)
        elif isinstance(value, torch.Tensor):
            value = value.detach().to_dense()
            yield name, (value.float() if value.dtype == torch.bfloat16 else value).numpy()
        elif isinstance(value, list | tuple) and value and isinstance(value[0], torch.Tensor):
            yield from entries(name, torch.stack(value) if value[0].ndim < 2 else torch.cat(value))
        elif isinstance(value, list | tuple):
            yield name, np.array(value)

    found = entries("", torch.load(path, "cpu", weights_only=True))
    return {name or path.stem: (array.shape, lambda array=array: array) for name, array in found}  # type: ignore[misc]


def _anndata(path: Path) -> Contents:
    """Its `X`, which may be sparse, and what lies under `obsm`, `layers` and `obs`."""
    import h5py
    from scipy import sparse

    plain, contents = _hdf5(path), Contents()

    def load(name: str, kind: str, shape: tuple[int, ...]) -> Any:
        if kind == "categorical":
            return np.append(plain[f"{name}/categories"][1]().astype(str), "")[plain[f"{name}/codes"][1]()]
        parts = tuple(plain[f"{name}/{part}"][1]() for part in ("data", "indices", "indptr"))
        return getattr(sparse, kind)(parts, shape).toarray()

    file = h5py.File(path, "r")
    groups = (f"{group}/{name}" for group in ("obsm", "layers", "obs") for name in file.get(group, ()))
    for name in ["X"] * ("X" in file) + list(groups):
        if (kind := file[name].attrs.get("encoding-type")) in ("csr_matrix", "csc_matrix", "categorical"):
            shape = tuple(file[name].attrs["shape"]) if kind != "categorical" else plain[f"{name}/codes"][0]
            contents[name] = shape, partial(load, name, kind, shape)
        elif own := plain.get(name) or plain.get(f"{name}/values"):
            contents[name] = own
    return contents


READERS = {
    ".npy": _npy,
    ".npz": _npz,
    ".mat": _matlab,
    ".h5": _hdf5,
    ".hdf5": _hdf5,
    ".safetensors": _safetensors,
    ".pt": _torch,
    ".pth": _torch,
    ".h5ad": _anndata,
}


def shapes_in(path: Path) -> dict[str, tuple[int, ...]]:
    with readable(path.suffix):
        return {name: shape for name, (shape, _) in READERS[path.suffix.lower()](path).items()}


def read_arrays(path: Path, keys: list[str], others: list[str] | None = None) -> dict[str, np.ndarray]:
    """The arrays named in `keys`, or else the file's only one with several rows and columns; then the `others`."""
    with readable(path.suffix):
        contents = READERS[path.suffix.lower()](path)
        listing = ", ".join(
            f"{name} ({' x '.join(map(str, shape))})" for name, (shape, _) in contents.items()
        )
        if not keys:
            wide = [name for name, (shape, _) in contents.items() if sum(side > 1 for side in shape) > 1]
            keys = [name for name in wide if name.lstrip("/") not in (others or ())] or list(contents)
            if len(keys) != 1:
                raise InputError(f"it holds {len(contents)} arrays: {listing}. Choose one with 'key'.")
        arrays = {}
        for key in [*keys, *(others or [])]:
            if (name := key.lstrip("/")) not in contents:
                raise InputError(f"it has no array '{key}', but these: {listing}. Correct the name.")
            require_within_limit(np.prod(contents[name][0], dtype=float), key, "Save a subset of its rows.")
            arrays[name] = np.asarray(contents[name][1]())
            if arrays[name].dtype.names and path.suffix.lower() == ".mat":
                raise InputError(
                    f"'{name}' is a struct. For one that holds trials, set 'kind' to population."
                )
    return arrays
