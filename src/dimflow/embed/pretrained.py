"""Load a network from a folder in the transformers format."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
import transformers

from dimflow.core.errors import InputError

# Neither has any part in the hidden states.
IDLE = ("pooler.", "masked_spec_embed")


@contextmanager
def loading(folder: Path, what: str, needs: str) -> Iterator[None]:
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        yield
    except InputError:
        raise
    # Each of transformers, safetensors and torch has errors of its own for a damaged file.
    except Exception as error:
        raise InputError(
            f"{folder} does not hold {what} model that transformers can load"
            f" ({str(error).strip().splitlines()[0]}). It needs config.json, {needs} and whole weights."
        ) from None


def config_in(folder: Path) -> Any:
    return transformers.AutoConfig.from_pretrained(folder, trust_remote_code=False)


def weights_in(folder: Path, kind: Any, config: Any, idle: tuple[str, ...] = (), **options: Any) -> Any:
    network, report = kind.from_pretrained(
        folder, config=config, dtype=torch.float32, weights_only=True, output_loading_info=True, **options
    )
    if missing := sorted(key for key in report["missing_keys"] if not any(part in key for part in idle)):
        raise InputError(
            f"the weights in {folder} lack {len(missing)} tensors, such as {missing[0]}, which would be left"
            " random. Use a complete checkpoint."
        )
    return network.eval()


def with_head(folder: Path) -> Any:
    """The class that the model was saved as, if that gives logits."""
    name = ((config := config_in(folder)).architectures or [""])[0]
    if not name.endswith(("Classification", "LMHeadModel", "CausalLM", "MaskedLM", "CTC")):
        raise InputError(f"a {name or config.model_type} has no logits. Remove 'logits'.")
    return weights_in(folder, getattr(transformers, name), config)
