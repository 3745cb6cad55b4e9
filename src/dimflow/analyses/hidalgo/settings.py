"""Check the sampler's settings. The workflow does so before any job, so this imports no NumPy."""

from dimflow.core.errors import InputError, count

MOST_COMPONENTS = 20
FEWEST_DRAWS = 4


def check_settings(
    components: int | None, q: int, xi: float, sweeps: int, burn_in: float, thin: int, chains: int
) -> tuple[int, int, int]:
    """Burn-in sweeps, draws and thinning."""
    for name, value in {"q": q, "sweeps": sweeps, "thin": thin, "chains": chains}.items():
        count(name, value)
    if components is not None and count("components", components) > MOST_COMPONENTS:
        raise InputError(f"components is over the limit of {MOST_COMPONENTS}. Lower it.")
    if not (0.5 <= xi < 1 and burn_in >= 0):
        raise InputError("xi must be in [0.5, 1), and burn_in is a share of the sweeps, in [0, 1).")
    discarded = int(burn_in * sweeps)
    if (draws := max(sweeps - discarded, 0) // thin) < FEWEST_DRAWS:
        raise InputError(
            f"{sweeps} sweeps with a burn_in share of {burn_in:g} and thin = {thin} leave {draws} draws, and"
            f" it takes {FEWEST_DRAWS}. Raise sweeps, or lower burn_in or thin."
        )
    return discarded, draws, thin
