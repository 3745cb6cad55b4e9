"""cvPCA (Stringer et al. 2019): the spectrum of what repeats of a stimulus have in common, and its power law."""

from typing import Any, NamedTuple, Unpack

import numpy as np
import pandas as pd

from dimflow.analyses.shown import shown
from dimflow.analyses.trials import by_trial
from dimflow.core.errors import InputError
from dimflow.inputs import Sampling, as_sample

FEWEST_STIMULI = 8


@shown("cvpca")
class SignalSpectrum(NamedTuple):
    summary: pd.DataFrame
    curve: pd.DataFrame


def cvpca(
    X: Any,
    stimuli: Any = "condition",
    *,
    ranks: tuple[int, int] | None = None,
    trials: bool = False,
    **sampling: Unpack[Sampling],
) -> SignalSpectrum:
    """Each component's signal variance, and the `exponent` with which that falls.

    Rows are trials, and `stimuli` labels each or names a column. An array of repeats x stimuli x units needs no labels.
    Odd repeats give the components, and even ones test them. The law is fitted over `ranks`: by default from 11 to 500,
    as its authors did, and over no more than half of the components.
    """
    if isinstance(stimuli, str) and not trials and np.ndim(X) == 3:
        X, stimuli = np.concatenate(list(X)), np.tile(np.arange(np.shape(X)[1]), len(X))
    options: Any = {"temporal": "none", "screen": False} | sampling
    responses, labels = by_trial(as_sample(X, trials, **options), stimuli)
    table = pd.DataFrame(responses)
    halves = table.groupby([table.groupby(labels).cumcount() % 2, labels]).mean()
    repeated = halves.loc[1].index if 1 in halves.index else []
    if len(repeated) < FEWEST_STIMULI:
        raise InputError(
            f"{len(repeated)} stimuli were shown more than once, and cvPCA needs {FEWEST_STIMULI}. Check 'stimuli'."
        )
    first, second = (
        own - own.mean(axis=0) for own in (halves.loc[half].loc[repeated].to_numpy() for half in (0, 1))
    )
    scores, sizes, axes = np.linalg.svd(first, full_matrices=False)
    signal = (sizes * np.sum(scores * (second @ axes.T), axis=0))[: np.sum(sizes > 1e-9 * sizes[0])] / (
        len(first) - 1
    )
    places = np.arange(1, len(signal) + 1)
    low, high = ranks or (11 if len(signal) >= 100 else 1, min(500, max(3, len(signal) // 2)))
    if not 1 <= low < high - 1 < len(signal):
        raise InputError(f"ranks must span at least 3 of the {len(signal)} components, not {low} to {high}.")
    fitted = (places >= low) & (places <= high) & (signal > 0)
    # Weights of 1 / rank give each octave the same say.
    slope = (
        np.polyfit(np.log(places[fitted]), np.log(signal[fitted]), 1, w=places[fitted] ** -0.5)[0]
        if fitted.sum() > 2
        else np.nan
    )
    summary = {
        "exponent": -slope,
        "first_rank": low,
        "last_rank": high,
        "without_signal": high - low + 1 - fitted.sum(),
    }
    summary |= {
        "reliable_share": signal.sum() / first.var(axis=0, ddof=1).sum(),
        "stimuli": len(repeated),
        "shown_once": len(set(labels)) - len(repeated),
    }
    return SignalSpectrum(
        pd.DataFrame([summary]), pd.DataFrame({"rank": places, "signal_variance": signal, "fitted": fitted})
    )
