"""Read a matrix of points from a file."""

from pathlib import Path

import numpy as np

from dimflow.arrays import FloatArray, as_points
from dimflow.errors import InputError, located


def read_matrix(path: Path, samples_axis: str) -> FloatArray:
    with located(str(path)):
        try:
            matrix = np.lib.format.open_memmap(path, mode="r")
        except (ValueError, EOFError) as error:
            raise InputError(
                f"it is truncated, or is not a .npy file of numbers ({error}). Save it again with numpy.save."
            ) from None
        return as_points(matrix.T if samples_axis == "columns" else matrix)
