"""The correction for time, as Python, the command and the workflow all make it."""

from dataclasses import replace

from dimflow.sampling.sample import Sample
from dimflow.sampling.screening.bursts import without_bursts
from dimflow.sampling.temporal import least_stride, theiler_window


def corrected(sample: Sample, stride: int | None, screen: bool) -> tuple[Sample, int]:
    """The sample with its Theiler window and without its bursts; and the least stride, unless one is given."""
    sample.require_coordinates()
    if "window_span" in sample.facts:
        # Windows of a signal are already sparse in time, and only those that overlap are excluded.
        return replace(sample, window=sample.facts["window_span"] - 1), 1
    sample = without_bursts(sample) if screen else sample
    window = theiler_window(sample.patched, sample.times)
    stride = stride or least_stride(sample.points, sample.rows, sample.times, window, sample.threads)
    return replace(sample, window=window), stride
