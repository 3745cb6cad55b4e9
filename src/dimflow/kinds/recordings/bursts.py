"""Filter a recording again without its bursts. Each would otherwise ring on for seconds, and shrink the z-scores."""

import numpy as np

from dimflow.core.arrays import FloatArray, IntArray, read_only
from dimflow.core.points import times_of
from dimflow.kinds.recordings import Reading
from dimflow.kinds.recordings.protocol import filtered
from dimflow.kinds.recordings.sensors import standardise
from dimflow.kinds.recordings.signal import Signal
from dimflow.sampling.sample import Sample, order_of
from dimflow.sampling.screening.bursts import burst_rows

# What a loud burst's ringing hid is found in the second round.
ROUNDS = 2


def screened_points(
    signal: Signal, protocol: Reading, points: FloatArray, segments: list[list[int]], threads: int | None
) -> tuple[FloatArray | None, IntArray]:
    """The rows of `points` as they would be without the bursts, if there are any; and the bursts' own rows."""
    times, broad = times_of(segments), protocol._replace(narrow_band=None)
    rate, bursts, positions = protocol.resample or signal.rate, np.empty(0, int), None

    def find(points: FloatArray) -> IntArray:
        order = order_of({"trials": signal.trials}, True)
        sample = Sample(read_only(points), np.arange(len(points)), times, order, threads=threads)
        return np.union1d(bursts, burst_rows(sample.without(bursts=bursts), protocol.zscore))

    def again(signal: Signal, protocol: Reading) -> FloatArray:
        nonlocal positions
        if positions is None:
            positions = filtered(signal, broad).positions(signal, rate)
        whole = filtered(_bridged(signal, positions[bursts], rate), protocol._replace(reject=None))
        points = whole.points[
            np.searchsorted(whole.positions(signal, rate), positions - 0.25 * signal.rate / rate)
        ]
        standardise(points, signal.types, protocol.zscore, ~np.isin(np.arange(len(points)), bursts))
        return points

    # Bursts are judged on the whole band, so that every narrow band keeps the same samples.
    clean = again(signal, broad) if protocol.narrow_band else points
    for _ in range(ROUNDS):
        if len(found := find(clean)) == len(bursts):
            break
        bursts = found
        clean = again(signal, broad)
    if not len(bursts):
        return None, bursts
    clean = again(signal, protocol) if protocol.narrow_band else clean
    clean[bursts] = points[bursts]
    return clean, bursts


def _bridged(signal: Signal, positions: FloatArray, rate: float) -> Signal:
    """With a straight line through the samples at and beside the given positions."""
    if not len(positions):
        return signal
    edges, reach = np.zeros(signal.data.shape[1] + 1, int), max(signal.rate / rate, 1)
    np.add.at(edges, np.floor(positions - reach).clip(0).astype(int), 1)
    np.add.at(edges, np.ceil(positions + reach + 1).clip(max=len(edges) - 1).astype(int), -1)
    burst, data = np.cumsum(edges)[:-1] > 0, signal.data.copy()
    for start, stop in signal.spans:
        gone, left = (start + np.flatnonzero(mask) for mask in (burst[start:stop], ~burst[start:stop]))
        for channel in data if len(gone) and len(left) else ():
            channel[gone] = np.interp(gone, left, channel[left])
    return signal._replace(data=data)
