"""The types of model whose embedding has been checked against their own forward pass."""

from collections.abc import Callable
from typing import Any, NamedTuple

from dimflow.core.errors import InputError


class Architecture(NamedTuple):
    # For the methods paragraph.
    described: str
    embedding: Callable[[Any], Any]
    # Whether it has learnt positions, and must be told to interpolate them for another image size.
    fixed_positions: bool = False
    # Whether it has a pooler that training never touched, which is left out.
    idle_pooler: bool = False
    # Of its layers. Flattened tokens mislead, since a few of a transformer's values can hold nearly all the variance.
    pooling: str = "cls"


_POOLED = Architecture("its pooled output", lambda output: output.pooler_output)
_CLASS_TOKEN = Architecture("its class token", lambda output: output.last_hidden_state[:, 0], True, True)
ARCHITECTURES = {
    "clip_vision_model": Architecture("its projected embedding", lambda output: output.image_embeds, True),
    **dict.fromkeys(("dinov2", "dinov2_with_registers"), _POOLED),
    **dict.fromkeys(("resnet", "convnext", "convnextv2"), _POOLED._replace(pooling="flatten")),
    "swin": _POOLED._replace(pooling="mean"),
    "siglip_vision_model": _POOLED._replace(fixed_positions=True, pooling="mean"),
    "vit": _CLASS_TOKEN,
    "deit": _CLASS_TOKEN,
    "vit_mae": _CLASS_TOKEN._replace(described="its class token, with no patch masked", idle_pooler=False),
    # It has no class token.
    "ijepa": Architecture(
        "the mean of its patches", lambda output: output.last_hidden_state.mean(1), True, True, "mean"
    ),
}


def architecture_of(model_type: str) -> Architecture:
    if model_type not in ARCHITECTURES:
        names = ", ".join(name.removesuffix("_vision_model") for name in ARCHITECTURES)
        raise InputError(
            f"models of type '{model_type}' have not been checked, and their output could be misread. Use one"
            f" of {names}; or embed the images yourself, and give the result as a matrix."
        )
    return ARCHITECTURES[model_type]
