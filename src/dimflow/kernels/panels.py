"""Products of points with points, for the search and for TLE.

Both multiply many small, scattered sets of rows, where BLAS spends as long on copying them as on arithmetic.
Here points are copied once into panels: 16 points side by side, one coordinate a line, and a last line
that the caller may use.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.codegen import get_host_cpu_features
from numba.core.config import CPU_FEATURES
from numba.extending import intrinsic

from dimflow.core.arrays import FloatArray, IntArray
from dimflow.kernels import lanes
from dimflow.kernels.compiled import kernel
from dimflow.kernels.lanes import INT, LANES, load, load_first, narrow, prefetch, store

# The sums for ROWS points x ABREAST panels stay in registers.
_WIDE = "+avx512f" in (get_host_cpu_features() if CPU_FEATURES is None else CPU_FEATURES)
ROWS, ABREAST = (8, 2) if _WIDE else (6, 1)
PREFETCHED = 128


@kernel()
def aligned_empty(blocks: int, lines: int) -> FloatArray:
    """Blocks x lines x 16 float32 values, placed so that no line straddles two of the cache's."""
    size = blocks * lines * LANES
    spare = np.empty(size + LANES, np.float32)
    first = np.int64(-spare.ctypes.data % 64) // 4
    return spare[first : first + size].reshape(blocks, lines, LANES)


@intrinsic
def _transpose(_typing: Any, square: Any) -> Any:
    """16 x 16 values in place, by interleaving lines four times over."""

    def generate(context: Any, builder: Any, _signature: Any, values: Any) -> None:
        first = lanes.lanes_at(builder, lanes.address(context, builder, square, values[0], INT(0)))
        places, half = [builder.gep(first, [INT(line)]) for line in range(LANES)], LANES // 2
        lines = [builder.load(place, align=4) for place in places]
        zips = [
            ir.VectorType(INT, LANES)([start + at // 2 + at % 2 * LANES for at in range(LANES)])
            for start in (0, half)
        ]
        for _ in range(4):
            lines = [
                builder.shuffle_vector(lines[line], lines[line + half], order)
                for line in range(half)
                for order in zips
            ]
        for line, place in zip(lines, places, strict=True):
            builder.store(line, place, align=4)

    return types.none(square), generate


@kernel()
def pack(points: FloatArray, rows: IntArray, origin: FloatArray, scale: float, panels: FloatArray) -> None:
    """Fill the panels with (points[rows] - origin) x scale. Lanes past the last row repeat it.

    `scale` is a power of two and `origin` has the points' type, so each value is rounded once, to float32.
    """
    d, square = points.shape[1], np.empty((LANES, LANES), np.float32)
    for number in range(len(panels)):
        first = number * LANES
        for column in range(0, d, LANES):
            width = min(LANES, d - column)
            centre = load_first(origin, column, width)
            for lane in range(LANES):
                at = rows[min(first + lane, len(rows) - 1)] * d + column
                values = load(points, at) if width == LANES else load_first(points, at, width)
                store(square, lane * LANES, narrow(values * scale - centre * scale))
            _transpose(square)
            for line in range(width):
                store(panels, (number * (d + 1) + column + line) * LANES, load(square, line * LANES))


def _tile(abreast: int) -> Any:
    """The products of ROWS points with `abreast` panels. Numba could not keep so many sums in registers."""

    @intrinsic
    def tile(_typing: Any, left: Any, starts: Any, right: Any, panel: Any, out: Any, at: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
            def size(slot: int) -> Any:
                array = context.make_array(signature.args[slot])(context, builder, values[slot])
                return builder.extract_value(array.shape, 1)

            def place(slot: int, at: Any) -> Any:
                return lanes.address(context, builder, signature.args[slot], values[slot], at)

            number, lines = context.get_value_type(types.intp), size(2)
            own = [place(0, builder.load(place(1, number(row)))) for row in range(ROWS)]
            others = [
                place(2, builder.mul(builder.add(values[3], number(side)), builder.mul(lines, number(LANES))))
                for side in range(abreast)
            ]
            zeros = ir.VectorType(ir.FloatType(), LANES)(None)
            sums = [[cgutils.alloca_once_value(builder, zeros) for _ in others] for _ in own]
            with cgutils.for_range(builder, builder.sub(lines, number(1))) as loop:
                step = [builder.mul(loop.index, number(LANES))]
                line = [
                    builder.load(lanes.lanes_at(builder, builder.gep(at, step)), align=4) for at in others
                ]
                for start, row in zip(own, sums, strict=True):
                    value = lanes.spread(builder, builder.load(builder.gep(start, step)))
                    for other, total in zip(line, row, strict=True):
                        product = builder.fmul(value, other, flags=lanes.FUSED)
                        builder.store(builder.fadd(builder.load(total), product, flags=lanes.FUSED), total)
            for row, side in np.ndindex(ROWS, abreast):
                line = builder.add(builder.mul(size(4), number(row)), builder.add(values[5], number(side)))
                target = lanes.lanes_at(builder, place(4, builder.mul(line, number(LANES))))
                builder.store(builder.load(sums[row][side]), target, align=4)

        return types.none(left, starts, right, types.intp, out, types.intp), generate

    return tile


_full_tile, _single_tile = _tile(ABREAST), _tile(1)


@kernel(inline="always")
def _start_of(panels: FloatArray, point: int) -> int:
    """The flat position of a point's first coordinate."""
    return (point & -LANES) * panels.shape[1] + (point & (LANES - 1))


@kernel(inline="always")
def multiply(
    left: FloatArray,
    chosen: IntArray,
    first: int,
    right: FloatArray,
    panel: int,
    count: int,
    starts: IntArray,
    out: FloatArray,
) -> None:
    """out[row, side] gets the products of point chosen[first + row] with panel `panel + side`, for `count` sides.

    There are ROWS rows, and any past the last point repeat it. `starts` is left with their flat positions.
    """
    for row in range(ROWS):
        starts[row] = _start_of(left, chosen[np.uint64(min(first + row, len(chosen) - 1))])
    for side in range(0, count - ABREAST + 1, ABREAST):
        _full_tile(left, starts, right, panel + side, out, side)
    if count % ABREAST:
        _single_tile(left, starts, right, panel + count - 1, out, count - 1)


@kernel(inline="always")
def prefetch_row(points: FloatArray, row: int) -> None:
    """Of a long row only the start, after which the processor follows by itself."""
    column, end = row * points.shape[1], row * points.shape[1] + min(points.shape[1] + LANES - 1, PREFETCHED)
    while column < end:
        prefetch(points, column)
        column += 64 // points.itemsize
