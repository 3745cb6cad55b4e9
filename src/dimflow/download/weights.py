"""Fetch a model from the Hugging Face hub, once, so that later stages run offline."""

import json
import re
from pathlib import Path

from filelock import FileLock
from huggingface_hub import HfApi, snapshot_download

from dimflow.core.errors import InputError

# What a model needs beside its weights. No code is fetched.
CONFIGS = re.compile(
    r"(preprocessor_|tokenizer_)?config\.json|(tokenizer|vocab|special_tokens_map|added_tokens)\.json|(vocab|merges)\.txt|[\w.]+\.model"
)
# In order of preference. A .bin is only ever loaded with weights_only.
WEIGHTS = ("model", ".safetensors"), ("pytorch_model", ".bin")


def fetch_model(source: str, revision: str | None, folder: Path) -> tuple[Path, str]:
    """The model's folder and commit. A branch is resolved once, and stays at that commit from then on."""
    home = folder / source.replace("/", "--")
    home.mkdir(parents=True, exist_ok=True)
    pins = home / "revisions.json"
    with FileLock(home / ".lock"):
        known = json.loads(pins.read_bytes()) if pins.exists() else {}
        wanted = revision or "main"
        if wanted not in known or not all(
            (home / known[wanted][0] / name).exists() for name in known[wanted][1]
        ):
            known[wanted] = _download(source, known.get(wanted, [wanted])[0], home)
            pins.with_suffix(".partial").write_text(json.dumps(known, indent=1))
            pins.with_suffix(".partial").replace(pins)
    return home / known[wanted][0], known[wanted][0]


def _download(source: str, revision: str, home: Path) -> tuple[str, list[str]]:
    try:
        info = HfApi().model_info(source, revision=revision)
        names = [file.rfilename for file in info.siblings or []]
        found = ([name for name in names if name.startswith(stem) and kind in name] for stem, kind in WEIGHTS)
        weights = next(filter(None, found), [])
        if info.sha is None or not weights or "config.json" not in names:
            raise InputError(f"{source} is not a model in the transformers or timm format. Check 'source'.")
        files = [*filter(CONFIGS.fullmatch, names), *weights]
        snapshot_download(source, revision=info.sha, allow_patterns=files, local_dir=home / info.sha)
    except InputError:
        raise
    # The hub's errors come from its own package, its HTTP client and the disk.
    except Exception as error:
        reason = str(error).strip().splitlines()[0]
        raise InputError(
            f"{source} (revision {revision}) could not be downloaded: {reason} "
            "Check the name and the connection, or set 'source' to a folder that holds the model."
        ) from None
    return info.sha, files
