"""Turn a batch of token sequences or feature maps into points. NumPy arrays and torch tensors pool alike."""

from typing import Any

from dimflow.core.errors import InputError

POOLINGS = {
    "flatten": "flattened",
    "mean": "averaged over positions",
    "cls": "taken at the class token",
    "last": "taken at the last position",
    "tokens": "taken at every position",
}


def pooled(activity: Any, pooling: str, mask: Any = None) -> Any:
    """Sequences are batch x tokens x features; maps are batch x channels x height x width. `mask` is 0 at padding."""
    if activity.ndim <= 2 or pooling == "flatten":
        if mask is not None and activity.ndim == 3 and not mask.all():
            raise InputError("sequences of different lengths cannot be flattened. Choose another 'pooling'.")
        return activity.reshape(len(activity), -1)
    if activity.ndim > 3:
        if pooling != "mean":
            raise InputError(
                f"feature maps have no tokens, so '{pooling}' does not apply. Use mean or flatten."
            )
        return activity.reshape(*activity.shape[:2], -1).mean(2)
    mask = (activity[:, :, 0] != activity[:, :, 0]) | True if mask is None else mask != 0
    if tuple(mask.shape) != tuple(activity.shape[:2]) or not mask.any(1).all():
        raise InputError(
            f"the mask must be {' x '.join(map(str, activity.shape[:2]))}, with a token in every row."
        )
    if pooling == "mean":
        activity = activity * mask[..., None]
        return activity.sum(1) / mask.sum(1)[:, None]
    return activity[
        mask
        if pooling == "tokens"
        else mask & (mask.cumsum(1) == (1 if pooling == "cls" else mask.sum(1)[:, None]))
    ]
