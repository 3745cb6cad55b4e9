"""Any encoder or decoder of text in the transformers format."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers

from dimflow.core.arrays import IntArray
from dimflow.core.errors import InputError
from dimflow.core.pooling import POOLINGS, pooled
from dimflow.embed.model import CPU, LEAST_COSINE, Batch, Model, by_length
from dimflow.embed.pretrained import IDLE, config_in, loading, weights_in

TOKENS_FOR_EACH_OF_A_BATCH = 48
# Where neither the model nor its tokenizer states a limit.
USUAL_LIMIT = 2048
PROBES = np.array(
    ["A short one.", "This second text is a good deal longer, so that the first one needs padding."], object
)


class TextModel(Model):
    unit = "text"

    def __init__(
        self,
        folder: Path,
        pooling: str | None,
        max_tokens: int | None,
        device: torch.device,
        half: bool = False,
    ) -> None:
        super().__init__(device, half)
        with loading(folder, "a text", "its tokenizer's files"):
            config = config_in(folder)
            config = getattr(config, "text_config", config)
            network = weights_in(
                folder,
                transformers.AutoModel,
                config,
                (*IDLE, "decoder.") if config.is_encoder_decoder else IDLE,
            )
            self.tokenizer = transformers.AutoTokenizer.from_pretrained(
                folder, trust_remote_code=False, truncation_side="right"
            )
            self.network, self.model_type = (
                (network.get_encoder() if config.is_encoder_decoder else network),
                config.model_type,
            )
            stated = self.tokenizer.model_max_length, getattr(config, "max_position_embeddings", None)
            self.limit = min(
                (size for size in stated if size and 0 < size < 1e9), default=max_tokens or USUAL_LIMIT
            )
            self.options = {"use_cache": False} if getattr(config, "use_cache", False) else {}
            self.padded, causal = self._probe()
        if max_tokens and not self.tokenizer.num_special_tokens_to_add() < max_tokens <= self.limit:
            raise InputError(
                f"'max_tokens' must leave room for a text, and be at most the model's {self.limit}."
            )
        if pooling == "cls" and causal:
            raise InputError(
                "a decoder has no class token, and its first token sees no other. Set 'pooling' to last or"
                " mean."
            )
        self.limit, self.pooling = max_tokens or self.limit, pooling or ("last" if causal else "mean")
        self.described = f"its last hidden state, {POOLINGS[self.pooling]}"
        self.batch *= 4

    def _probe(self) -> tuple[bool, bool]:
        """Whether padding leaves its states as they are, and whether a token sees only those before it."""
        alone = self.prepare(PROBES[:1], CPU)
        own = self.forward(alone).last_hidden_state[0]
        beside = self.forward(self.prepare(PROBES, CPU)).last_hidden_state[0, : len(own)]
        alone["input_ids"][0, -1] = 7 + (alone["input_ids"][0, -1] == 7)
        changed = self.forward(alone).last_hidden_state[0]
        return bool(torch.cosine_similarity(own, beside).min() > LEAST_COSINE), bool(
            torch.equal(own[0], changed[0])
        )

    def _tokens(self, texts: np.ndarray, limit: int) -> list[list[int]]:
        return self.tokenizer(texts.tolist(), truncation=True, max_length=limit)["input_ids"]

    def survey(self, stimuli: np.ndarray) -> IntArray:
        lengths = np.array(
            [
                len(own)
                for part in np.array_split(stimuli, -(-len(stimuli) // 4096))
                for own in self._tokens(part, self.limit + 1)
            ]
        )
        if (empty := np.flatnonzero(lengths <= self.tokenizer.num_special_tokens_to_add())).size:
            raise InputError(f"the tokenizer finds no token in {stimuli[empty[0]][:40]!r}. Remove that text.")
        cut = np.count_nonzero(lengths > self.limit)
        self.notes = [
            f"{cut:,} of {len(lengths):,} texts were truncated to their first {self.limit} tokens"
        ] * bool(cut)
        return np.minimum(lengths, self.limit)

    def batches(self, stimuli: np.ndarray) -> Iterator[IntArray]:
        lengths = list(map(len, self._tokens(stimuli, self.limit)))
        return by_length(lengths, TOKENS_FOR_EACH_OF_A_BATCH * self.batch // 4, self.batch, self.padded)

    def prepare(self, stimuli: np.ndarray, device: torch.device) -> Batch:
        """Padded at the right, which moves no token's position."""
        rows = [torch.tensor(own) for own in self._tokens(stimuli, self.limit)]
        tokens = torch.nn.utils.rnn.pad_sequence(rows, True, self.tokenizer.pad_token_id or 0).to(device)
        mask = (torch.arange(tokens.shape[1]) < torch.tensor(list(map(len, rows)))[:, None]).to(device)
        return {"input_ids": tokens, "attention_mask": mask.long(), "mask": mask, **self.options}

    def embedding(self, output: Any, batch: Batch) -> torch.Tensor:
        return pooled(output.last_hidden_state.float(), self.pooling, batch["mask"])
