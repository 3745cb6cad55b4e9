import gzip
import os
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest
from hypothesis import settings
from running import ROOT, Study

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")
os.environ["NO_PROXY"] = "127.0.0.1"


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture(scope="session")
def shared():
    folder = ROOT.parent / "shared"
    if not (folder / "data").is_dir():
        pytest.skip("the real data in ../shared is absent")
    return folder


@pytest.fixture(scope="session", params=["compiled", "torch"])
def device(request):
    """Both engines. The torch one runs on a GPU where there is one, and on CPU tensors otherwise."""
    import torch

    return (
        "cpu" if request.param == "compiled" else torch.device("cuda" if torch.cuda.is_available() else "cpu")
    )


@pytest.fixture
def study(tmp_path):
    return Study(tmp_path)


@pytest.fixture(scope="session")
def tiny_clip(tmp_path_factory):
    """CLIP's architecture with seeded random weights."""
    import torch
    import transformers

    torch.manual_seed(0)
    tower = {"hidden_size": 32, "intermediate_size": 64, "num_hidden_layers": 2, "num_attention_heads": 2}
    config = transformers.CLIPConfig(
        text_config=tower, vision_config=tower | {"image_size": 64, "patch_size": 16}, projection_dim=24
    )
    folder = tmp_path_factory.mktemp("clip")
    transformers.CLIPModel(config).save_pretrained(folder)
    transformers.CLIPImageProcessorPil(size={"shortest_edge": 64}, crop_size=64).save_pretrained(folder)
    return folder


class Publisher(SimpleHTTPRequestHandler):
    """Serves a folder. `server.faults` lists what goes wrong with the next requests."""

    def do_GET(self):
        self.server.requests.append(self.path)
        fault = self.server.faults.pop(0) if self.server.faults else None
        if fault == "cut":
            self.send_response(200)
            self.send_header("Content-Length", "100000")
            self.end_headers()
            self.wfile.write(b"the start")
        elif fault in ("half", "gzip", "marked") or (not fault and "Range" in self.headers):
            self.send_in_part(fault)
        elif isinstance(fault, tuple):
            self.send_response(fault[0])
            self.send_header("Retry-After", fault[1])
            self.end_headers()
        elif fault == "no ranges":
            super().do_GET()
        elif fault:
            self.send_error(fault)
        else:
            super().do_GET()

    def send_in_part(self, fault):
        """From where the client asks; 'half' breaks off, 'gzip' packs it anyway, and 'marked' only says so."""
        whole = (self.server.folder / self.path[1:]).read_bytes()
        start = int(self.headers.get("Range", "bytes=0-")[6:-1])
        body = gzip.compress(whole) if fault == "gzip" else whole[start:]
        self.server.starts.append(start)
        self.send_response(206 if start else 200)
        self.send_header("Content-Length", str(len(body)))
        if start:
            self.send_header("Content-Range", f"bytes {start}-{len(whole) - 1}/{len(whole)}")
        if fault in ("gzip", "marked"):
            self.send_header("Content-Encoding", "gzip")
        self.end_headers()
        self.wfile.write(body[: len(body) // 2] if fault == "half" else body)

    def log_message(self, *_):
        pass


@pytest.fixture
def server(tmp_path):
    folder = tmp_path / "publisher"
    folder.mkdir()
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Publisher, directory=folder)) as running:
        running.folder, running.requests, running.faults, running.starts = folder, [], [], []
        running.url = f"http://127.0.0.1:{running.server_port}"
        threading.Thread(target=running.serve_forever, args=(0.01,), daemon=True).start()
        yield running
        running.shutdown()
