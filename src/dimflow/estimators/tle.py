"""The tight local estimator (Amsaleg et al. 2019), which also uses the distances among neighbours.

For neighbours i != j at distances u_i, u_j <= r, let v be their distance and z^2 = 2 u_i^2 + 2 u_j^2 - v^2.
With a = u_i^2 + w^2 - u_j^2 and f(w) = 2 w^2 / (a + sqrt(a^2 + 4 w^2 (r^2 - u_i^2))), the estimate is

    -2 k^2 / (sum of log(f(v) f(z)) over ordered pairs + 2 sum of log(u_i / r)).
"""

import numpy as np

from dimflow.accelerator import engine_device
from dimflow.arrays import FloatArray, IntArray, read_only, runs
from dimflow.compiled import kernel
from dimflow.neighborhoods import Neighborhoods
from dimflow.parallel import map_threaded

# A length below this share of r is degenerate: its terms leave both the sum and the count.
DEGENERATE = 1e-4
# Below this share of u_i^2 + u_j^2, a square from the float32 Gram matrix has lost too many digits.
CANCELLED = 0.01
# A float64 holds the product of this many mantissas.
TERMS_PER_LOG = 992
FAST = {"reassoc", "contract", "nsz", "nnan", "ninf"}

pool = np.mean


def local(near: Neighborhoods, ks: list[int], threads: int | None) -> FloatArray:
    work = len(near.queries) * max(ks) ** 2 * (near.points.shape[1] + 100)
    if not near.precomputed and (device := engine_device(near.device, work, near.points.nbytes)) is not None:
        from dimflow.estimators.tle_on_device import local_on_device

        return local_on_device(near, ks, DEGENERATE, device)
    points, sizes = read_only(near.points), np.array(ks, np.int64)
    estimates = np.empty((len(near.queries), len(ks)))

    def estimate_block(block: slice) -> None:
        queries = np.array(near.queries[block], np.int64)
        indices = np.array(near.indices[block, : max(ks)], np.int64, order="C")
        radii = np.array(near.distances[block, max(ks) - 1], np.float64)
        _estimate(points, near.precomputed, queries, indices, radii, sizes, estimates[block])

    map_threaded(estimate_block, runs(len(near.queries), 256), threads)
    return estimates.T


@kernel(fastmath=FAST, error_model="numpy")
def _estimate(
    points: FloatArray,
    precomputed: bool,
    queries: IntArray,
    indices: IntArray,
    radii: FloatArray,
    ks: IntArray,
    out: FloatArray,
) -> None:
    k_top = indices.shape[1]
    offsets = _aligned_zeros(-(-k_top // 12) * 12, -(-points.shape[1] // 16) * 16)
    gram = np.empty((len(offsets), len(offsets)), np.float32)
    squares, log_sums = np.empty(k_top), np.empty(k_top)
    # Pairs lie in order of their outer member, so that those of each k are a prefix of one long row.
    # The last row is scratch space for the sum.
    pairs = _aligned_zeros(6, -(-k_top * (k_top - 1) // 32) * 16)
    for slot in range(len(queries)):
        origin, neighbors, scale = points[queries[slot]], indices[slot], 1 / radii[slot]
        log_sum = 0.0
        for i in range(k_top):
            neighbor, offset, square = points[neighbors[i]], offsets[i], 0.0
            for column in range(0 if precomputed else len(origin)):
                difference = (np.float64(neighbor[column]) - np.float64(origin[column])) * scale
                offset[column] = difference
                square += difference * difference
            if precomputed:
                square = (origin[neighbors[i]] * scale) ** 2
                for j in range(i):
                    gram[i, j] = (square + squares[j] - (neighbor[neighbors[j]] * scale) ** 2) / 2
            log_sum += np.log(square)
            squares[i], log_sums[i] = square, log_sum
        if not precomputed:
            _lower_gram(offsets, k_top, gram)
        _list_pairs(points, precomputed, origin, neighbors, scale, squares, gram, pairs)
        for column in range(len(ks)):
            k = ks[column]
            r2 = squares[k - 1]
            total, count = _sum_pairs(pairs, k * (k - 1) // 2, np.float32(r2))
            first = 0
            while squares[first] < DEGENERATE**2 * r2:
                first += 1
            total += log_sums[k - 1] - (log_sums[first - 1] if first else 0.0) - (k - first) * np.log(r2)
            out[slot, column] = -2 * (2 * count + k - first) / total


@kernel()
def _aligned_zeros(rows: int, columns: int) -> FloatArray:
    """Starting on a 64-byte line, so that no vector load straddles two."""
    spare = np.zeros(rows * columns + 16, np.float32)
    first = np.int64(-spare.ctypes.data % 64) // 4
    return spare[first : first + rows * columns].reshape(rows, columns)


@kernel(fastmath=FAST)
def _lower_gram(rows: FloatArray, count: int, gram: FloatArray) -> None:
    """In blocks of 4 x 3 products, which fit the registers. BLAS takes twice as long on matrices this small."""
    for i in range(0, count, 4):
        a, b, c, d = rows[i], rows[i + 1], rows[i + 2], rows[i + 3]
        for j in range(0, i + 3, 3):
            x, y, z = rows[j], rows[j + 1], rows[j + 2]
            ax = ay = az = bx = by = bz = cx = cy = cz = dx = dy = dz = np.float32(0)
            for at in range(len(a)):
                ax, ay, az = ax + a[at] * x[at], ay + a[at] * y[at], az + a[at] * z[at]
                bx, by, bz = bx + b[at] * x[at], by + b[at] * y[at], bz + b[at] * z[at]
                cx, cy, cz = cx + c[at] * x[at], cy + c[at] * y[at], cz + c[at] * z[at]
                dx, dy, dz = dx + d[at] * x[at], dy + d[at] * y[at], dz + d[at] * z[at]
            gram[i, j], gram[i, j + 1], gram[i, j + 2] = ax, ay, az
            gram[i + 1, j], gram[i + 1, j + 1], gram[i + 1, j + 2] = bx, by, bz
            gram[i + 2, j], gram[i + 2, j + 1], gram[i + 2, j + 2] = cx, cy, cz
            gram[i + 3, j], gram[i + 3, j + 1], gram[i + 3, j + 2] = dx, dy, dz


@kernel(fastmath=FAST, error_model="numpy")
def _list_pairs(
    points: FloatArray,
    precomputed: bool,
    origin: FloatArray,
    neighbors: IntArray,
    scale: float,
    squares: FloatArray,
    gram: FloatArray,
    pairs: FloatArray,
) -> None:
    """Fill the rows of `pairs` with v^2, z^2, u_i^2, u_j^2 and u_i^2 - u_j^2, for j < i."""
    for i in range(1, len(squares)):
        span = slice(i * (i - 1) // 2, i * (i + 1) // 2)
        v2, z2, outer, inner, gap = (
            pairs[0, span],
            pairs[1, span],
            pairs[2, span],
            pairs[3, span],
            pairs[4, span],
        )
        products, square, cancelled = gram[i], squares[i], 0
        for j in range(i):
            both, cross = np.float32(square + squares[j]), np.float32(2) * products[j]
            v2[j], z2[j] = both - cross, both + cross
            cancelled += abs(cross) > np.float32(1 - CANCELLED) * both
        for j in range(i):
            outer[j], inner[j], gap[j] = square, squares[j], square - squares[j]
        for j in range(i if cancelled else 0):
            if min(v2[j], z2[j]) < CANCELLED * (square + squares[j]):
                first, second, apart, mirrored = points[neighbors[i]], points[neighbors[j]], 0.0, 0.0
                if precomputed:
                    apart = (first[neighbors[j]] * scale) ** 2
                    mirrored = max(2 * (square + squares[j]) - apart, 0.0)
                for column in range(0 if precomputed else len(origin)):
                    x = (np.float64(first[column]) - np.float64(origin[column])) * scale
                    y = (np.float64(second[column]) - np.float64(origin[column])) * scale
                    apart += (x - y) ** 2
                    mirrored += (x + y) ** 2
                v2[j], z2[j] = apart, mirrored


@kernel(inline="always")
def _half_denominator(w2: float, gap: float, room: float) -> float:
    """w^2 / f(w), where gap = u_i^2 - u_j^2 and room = r^2 - u_i^2."""
    half_a = np.float32(0.5) * (w2 + gap)
    return half_a + np.sqrt(half_a * half_a + w2 * room)


@kernel(fastmath=FAST, error_model="numpy")
def _sum_pairs(pairs: FloatArray, length: int, r2: float) -> tuple[float, int]:
    """The sum of log f over both orders of the first `length` pairs, and how many of those pairs count."""
    v2s, z2s, outer, inner, gaps, terms = pairs[0], pairs[1], pairs[2], pairs[3], pairs[4], pairs[5]
    unit, least, zero, one = np.float32(1) / r2, np.float32(DEGENERATE**2), np.float32(0), np.float32(1)
    count = np.int32(0)
    for pair in range(length):
        v2, z2, gap = v2s[pair] * unit, z2s[pair] * unit, gaps[pair] * unit
        room_i, room_j = max(r2 - outer[pair], zero) * unit, max(r2 - inner[pair], zero) * unit
        below_i = _half_denominator(v2, gap, room_i) * _half_denominator(z2, gap, room_i)
        below_j = _half_denominator(v2, -gap, room_j) * _half_denominator(z2, -gap, room_j)
        counts, above = min(v2, z2) >= least, v2 * z2
        terms[pair] = (above * above if counts else one) / (below_i * below_j if counts else one)
        count = np.int32(count + counts)
    return _log_product(terms[:length]), int(count)


@kernel(fastmath=FAST)
def _log_product(terms: FloatArray) -> float:
    """Exponents are added and mantissas multiplied, which vectorises where a logarithm would not."""
    total = 0.0
    for start in range(0, len(terms), TERMS_PER_LOG):
        bits, mantissas, exponents = terms[start : start + TERMS_PER_LOG].view(np.int32), 1.0, np.int32(0)
        for at in range(len(bits)):
            mantissas *= np.float64(np.int32((bits[at] & 0x007FFFFF) | 0x3F800000).view(np.float32))
            exponents = np.int32(exponents + (bits[at] >> 23) - 127)
        total += np.log(mantissas) + exponents * np.log(2.0)
    return total
