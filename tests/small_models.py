"""Models of text and sound for tests, and their own forward pass."""

from pathlib import Path

import numpy as np
import pytest
import torch
import transformers
from huggingface_hub import snapshot_download
from tokenizers import Tokenizer, models, pre_tokenizers

WORDS = [f"w{at}" for at in range(200)]


def hub_model(name):
    try:
        return Path(
            snapshot_download(
                name,
                allow_patterns=[
                    "*config.json",
                    "tokenizer.json",
                    "vocab.*",
                    "merges.txt",
                    "model.safetensors",
                ],
            )
        )
    except OSError:
        pytest.skip(f"{name} cannot be downloaded")


def sentences(count, seed=0):
    rng = np.random.default_rng(seed)
    return [" ".join(rng.choice(WORDS, rng.integers(2, 45))) for _ in range(count)]


def save_text_model(folder, model_type="gpt2", seed=0):
    torch.manual_seed(seed)
    sizes = {
        "hidden_size": 32,
        "num_hidden_layers": 2,
        "num_attention_heads": 2,
        "intermediate_size": 32,
        "vocab_size": 256,
    }
    config = transformers.AutoConfig.for_model(
        model_type, **sizes, max_position_embeddings=40, bos_token_id=0, eos_token_id=0
    )
    (transformers.AutoModelForCausalLM if model_type == "gpt2" else transformers.AutoModel).from_config(
        config
    ).save_pretrained(folder)
    words = Tokenizer(models.WordLevel({word: at + 5 for at, word in enumerate([*WORDS, "?"])}, "?"))
    words.pre_tokenizer = pre_tokenizers.Whitespace()
    transformers.PreTrainedTokenizerFast(
        tokenizer_object=words, model_max_length=38, padding_side="left"
    ).save_pretrained(folder)
    return str(folder)


def one_at_a_time(folder, texts):
    network, tokenizer = (
        transformers.AutoModel.from_pretrained(folder, dtype=torch.float32),
        transformers.AutoTokenizer.from_pretrained(folder),
    )
    network = network.get_encoder() if network.config.is_encoder_decoder else network
    with torch.no_grad():
        return [
            network(torch.tensor([tokenizer(text, truncation=True)["input_ids"]])).last_hidden_state[0]
            for text in texts
        ]


def assert_alike(found, expected):
    assert torch.cosine_similarity(torch.tensor(found), expected).min() > 0.9999


def save_sound_model(folder, model_type):
    torch.manual_seed(0)
    sizes = {
        "hidden_size": 32,
        "num_hidden_layers": 2,
        "num_attention_heads": 2,
        "intermediate_size": 32,
        "conv_dim": [8] * 7,
    }
    transformers.AutoModel.from_config(
        transformers.AutoConfig.for_model(model_type, **sizes)
    ).save_pretrained(folder)
    transformers.Wav2Vec2FeatureExtractor().save_pretrained(folder)
    return str(folder)
