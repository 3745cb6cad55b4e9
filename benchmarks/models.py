"""Embedding, against the usual loop of processor and model."""

import tempfile
from pathlib import Path

import numpy as np
import torch
import transformers
from PIL import Image
from timing import Rows, against, timed

import dimflow
from dimflow.core.pooling import pooled
from dimflow.embed.batches import embed_all
from dimflow.embed.images import ImageModel
from dimflow.kinds.images.bundled import sklearn_patches

transformers.logging.disable_progress_bar()


def usual_loop(folder: Path, device: torch.device):
    processor = transformers.AutoImageProcessor.from_pretrained(folder)
    network = transformers.AutoModel.from_pretrained(folder, dtype=torch.float32).eval().to(device)
    forward = getattr(network, "get_image_features", network)

    @torch.inference_mode()
    def embed(images: np.ndarray, batch: int) -> np.ndarray:
        inputs = (
            processor([Image.fromarray(image) for image in images[at : at + batch]], return_tensors="pt")
            for at in range(0, len(images), batch)
        )
        return np.vstack([forward(**pixels.to(device)).pooler_output.cpu().numpy() for pixels in inputs])

    return embed


def compare(name: str, folder: Path, device: torch.device, count: int) -> dict[str, str]:
    images, usual = sklearn_patches()[0], usual_loop(folder, device)
    images = np.concatenate([images, images[:, ::-1], images[:, :, ::-1]])[-count:]
    model = ImageModel(folder, None, device, half=device.type == "cuda")
    ours, found = timed(lambda: embed_all(model, images), 10, 3)
    theirs, expected = min(
        (timed(lambda batch=batch: usual(images, batch), 5, 2) for batch in (32, 128)), key=lambda run: run[0]
    )
    cosine = torch.cosine_similarity(torch.tensor(found).double(), torch.tensor(expected).double()).min()
    change = dimflow.estimate(found, "mle", 20)["id"][0] / dimflow.estimate(expected, "mle", 20)["id"][0] - 1
    speeds = {
        "Model": name,
        "dimflow": f"{count / ours:,.0f} images/s",
        "Usual loop": f"{count / theirs:,.0f} images/s",
    }
    return (
        speeds
        | against(theirs / ours)
        | {
            "Least cosine": f"{cosine:.6f}",
            "Change in ID": f"{change:+.2%}",
        }
    )


def clip_row(device: torch.device, count: int) -> dict[str, str]:
    with tempfile.TemporaryDirectory() as folder:
        torch.manual_seed(0)
        # The default configuration is ViT-B/32.
        transformers.CLIPModel(transformers.CLIPConfig()).save_pretrained(folder)
        transformers.CLIPImageProcessorPil().save_pretrained(folder)
        return compare("CLIP ViT-B/32, random weights", Path(folder), device, count)


def embedding() -> Rows:
    return [clip_row(torch.device("cpu"), 128)]


def gpu_embedding() -> Rows:
    import inputs

    from dimflow.download.weights import fetch_model

    device = torch.device("cuda")
    folder, _ = fetch_model("facebook/dinov2-small", None, inputs.PREPARED.parent / "models")
    return [clip_row(device, 4096), compare("DINOv2-small", folder, device, 4096)]


def texts() -> Rows:
    import inputs

    from dimflow.download.weights import fetch_model
    from dimflow.embed.texts import TextModel

    lines = [
        line.strip()
        for line in (inputs.DATA / "wikitext2/valid.txt").read_text().splitlines()
        if line.strip()
    ]
    chosen, rows = np.random.default_rng(0).permutation(np.array(lines, object))[:128], []
    for name, pooling in ("distilbert/distilgpt2", "last"), ("google-bert/bert-base-uncased", "mean"):
        folder, _ = fetch_model(name, None, inputs.PREPARED.parent / "models")
        tokenizer, network = (
            transformers.AutoTokenizer.from_pretrained(folder),
            transformers.AutoModel.from_pretrained(folder),
        )
        tokenizer.pad_token = tokenizer.pad_token or tokenizer.eos_token

        @torch.inference_mode()
        def usual(tokenizer=tokenizer, network=network, pooling=pooling) -> torch.Tensor:
            batches = (
                tokenizer(list(part), padding=True, truncation=True, return_tensors="pt")
                for part in np.split(chosen, 8)
            )
            return torch.cat(
                [pooled(network(**one).last_hidden_state, pooling, one["attention_mask"]) for one in batches]
            )

        model = TextModel(folder, pooling, None, torch.device("cpu"))
        (ours, found), (theirs, expected) = timed(lambda model=model: embed_all(model, chosen)), timed(usual)
        cosine = torch.cosine_similarity(torch.tensor(found).double(), expected.double()).min()
        speeds = {
            "Model": name,
            "dimflow": f"{128 / ours:,.0f} texts/s",
            "Usual loop": f"{128 / theirs:,.0f} texts/s",
        }
        rows.append(speeds | against(theirs / ours) | {"Least cosine": f"{cosine:.6f}"})
    return rows
