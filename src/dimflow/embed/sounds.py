"""The encoders of Whisper, and of wav2vec2 and its relatives."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers

from dimflow.core.arrays import IntArray
from dimflow.core.errors import InputError
from dimflow.core.pooling import POOLINGS, pooled
from dimflow.embed.model import Batch, Model, by_length
from dimflow.embed.pretrained import IDLE, config_in, loading, weights_in
from dimflow.kinds.audio.read import clip_of

TYPES = ("whisper", "wav2vec2", "hubert", "wavlm")
# Whisper takes no more, and the others' memory grows with its square.
LONGEST_SECONDS = 30
WHISPER_HOP = 320


class SoundModel(Model):
    unit = "clip"

    def __init__(self, folder: Path, pooling: str | None, device: torch.device, half: bool = False) -> None:
        super().__init__(device, half)
        if pooling == "cls":
            raise InputError("a model of sound has no class token. Set 'pooling' to mean, last or tokens.")
        with loading(folder, "a sound", "preprocessor_config.json"):
            if (config := config_in(folder)).model_type not in TYPES:
                raise InputError(
                    f"models of type '{config.model_type}' have not been checked on sound. Use one of"
                    f" {', '.join(TYPES)}."
                )
            network = weights_in(folder, transformers.AutoModel, config, IDLE)
            self.extractor = transformers.AutoFeatureExtractor.from_pretrained(
                folder, trust_remote_code=False
            )
        self.model_type, self.is_whisper, self.rate = (
            config.model_type,
            config.model_type == "whisper",
            self.extractor.sampling_rate,
        )
        self.network, self.pooling = network.get_encoder() if self.is_whisper else network, pooling or "mean"
        self.described = f"its encoder's last hidden state, {POOLINGS[self.pooling]}"

    def _samples(self, clips: np.ndarray) -> list[int]:
        return [round(min(stop - start, LONGEST_SECONDS) * self.rate) for _, start, stop in clips]

    def _frames(self, clips: np.ndarray) -> IntArray:
        frames, config = np.array(self._samples(clips)), self.network.config
        if self.is_whisper:
            return -(-frames // WHISPER_HOP)
        for kernel, stride in zip(config.conv_kernel, config.conv_stride, strict=True):
            frames = (frames - kernel) // stride + 1
        return frames

    def survey(self, stimuli: np.ndarray) -> IntArray:
        if (frames := self._frames(stimuli)).min() < 1:
            raise InputError(
                f"{stimuli[frames.argmin()][0]} is too short for one frame of the model. Exclude it."
            )
        cut = sum(stop - start > LONGEST_SECONDS + 1e-6 for _, start, stop in stimuli)
        self.notes = [
            f"{cut:,} of {len(stimuli):,} clips were truncated to their first {LONGEST_SECONDS} s; see 'clip'"
        ] * bool(cut)
        return frames

    def batches(self, stimuli: np.ndarray) -> Iterator[IntArray]:
        """Whisper always pads to 30 s. The others normalise over time, so that padding would change them."""
        sizes = [LONGEST_SECONDS * self.rate] * len(stimuli) if self.is_whisper else self._samples(stimuli)
        return by_length(sizes, 2 * self.rate * self.batch, self.batch, False)

    def prepare(self, stimuli: np.ndarray, device: torch.device) -> Batch:
        sounds = [
            clip_of(path, start, min(stop, start + LONGEST_SECONDS), self.rate)
            for path, start, stop in stimuli
        ]
        sounds = [
            np.pad(sound, (0, 2))[:size] for sound, size in zip(sounds, self._samples(stimuli), strict=True)
        ]
        name, frames = self.extractor.model_input_names[0], torch.tensor(self._frames(stimuli))
        values = self.extractor(sounds, sampling_rate=self.rate, return_tensors="pt")[name]
        mask = (
            torch.arange(self.network.config.max_source_positions if self.is_whisper else frames.max())
            < frames[:, None]
        )
        return {name: values.to(device), "mask": mask.to(device)}

    def check_precision(self, stimuli: np.ndarray) -> None:
        super().check_precision(stimuli[next(self.batches(stimuli))])

    def embedding(self, output: Any, batch: Batch) -> torch.Tensor:
        return pooled(output.last_hidden_state.float(), self.pooling, batch["mask"])
