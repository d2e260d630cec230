import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest

from hostline.models import files as cache
from hostline.providers.local.piper import PiperModel
from hostline.providers.local.whisper import WhisperModel
from hostline.support.audio import resample


@pytest.fixture(scope="session")
def whisper():
    return WhisperModel()


@pytest.fixture(scope="session")
def piper():
    model = PiperModel()
    model.fetch()
    return model


@pytest.fixture(scope="session")
def speak(piper):
    """Text to the samples that Whisper takes."""

    def speak(text):
        pcm = resample(piper.synthesize(text, steady=True), piper.sample_rate, 16_000)
        return np.frombuffer(pcm, dtype=np.int16).astype(np.float32) / 32768

    return speak


@pytest.fixture
def empty_cache(tmp_path, monkeypatch):
    folder = tmp_path / "models"
    monkeypatch.setattr(cache, "models_folder", lambda: folder)
    return folder


class FakeHub(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), HubHandler)
        self.files = {}
        self.requests = []


class HubHandler(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.server.requests.append(self.path)
        body = self.server.files.get(self.path.rpartition("/")[2])
        self.send_response(404 if body is None else 200)
        if body is None:
            self.send_header("X-Error-Code", "RepoNotFound")
        self.send_header("X-Repo-Commit", "1" * 40)
        self.send_header("ETag", f'"{len(body or b""):040}"')
        self.send_header("Content-Length", str(len(body or b"")))
        self.end_headers()
        return body

    def do_GET(self):
        self.wfile.write(self.do_HEAD() or b"")

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(tmp_path, monkeypatch, empty_cache):
    """A hub on this machine that serves `hub.files`, and an empty cache for its client."""
    from huggingface_hub import constants

    with FakeHub() as server:
        template = f"http://127.0.0.1:{server.server_port}/{{repo_id}}/resolve/{{revision}}/{{filename}}"
        monkeypatch.setattr(constants, "ENDPOINT", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_IMPLICIT_TOKEN", True)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()
