import subprocess
import sys

import pytest
from huggingface_hub import constants

from hostline.models.embeddings import Embedder
from hostline.models.files import download
from hostline.providers.local.piper import PiperModel
from hostline.providers.local.whisper import WhisperModel
from hostline.support.errors import HostlineError

CONFIG = b'{"layers": 6}'


def fetch_config():
    return download("model", "some/model", "config.json")


def test_a_file_is_requested_once(hub):
    hub.files["config.json"] = CONFIG
    assert fetch_config().read_bytes() == CONFIG
    assert all(path.endswith("config.json") for path in hub.requests)
    hub.requests.clear()
    assert fetch_config().read_bytes() == CONFIG
    assert not hub.requests


def test_a_truncated_download_is_replaced(hub):
    hub.files["config.json"] = CONFIG
    fetch_config().write_bytes(CONFIG[:5])
    assert fetch_config().read_bytes() == CONFIG


@pytest.mark.parametrize("file", ["config.json", "model.onnx", "model.safetensors"])
def test_a_page_served_in_place_of_the_file_is_refused(hub, file):
    hub.files[file] = b"<html>Sign in to this network</html>"
    with pytest.raises(HostlineError, match="damaged"):
        download("model", "some/model", file)


@pytest.mark.parametrize(
    "model", [WhisperModel("some/model"), PiperModel("en_US-nobody-medium"), Embedder("some/model")]
)
def test_a_model_that_the_hub_lacks_is_named(hub, model):
    with pytest.raises(HostlineError, match=f"{model.name} was not found"):
        model.fetch()


@pytest.mark.parametrize("model_type", [WhisperModel, PiperModel, Embedder])
def test_no_network_and_no_copy_is_explained(hub, monkeypatch, model_type):
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    with pytest.raises(HostlineError, match="Connect to the internet once"):
        model_type().fetch()


@pytest.mark.parametrize("model_type", [WhisperModel, PiperModel, Embedder])
def test_wrong_names_and_folders_are_explained(hub, tmp_path, model_type):
    with pytest.raises(HostlineError, match=r"is not an? "):
        model_type(str(tmp_path)).load()
    with pytest.raises(HostlineError, match="There is no model at"):
        model_type(str(tmp_path / "missing")).load()
    for name in ("", "no such model!"):
        with pytest.raises(HostlineError, match=repr(name)):
            model_type(name).load()


def test_fetching_cached_models_imports_no_heavy_library():
    for model in (WhisperModel(), PiperModel(), Embedder()):
        model.fetch()
    script = """
import sys
from hostline.models import embeddings
from hostline.providers.local import piper, whisper
embeddings.Embedder().fetch(), whisper.WhisperModel().fetch(), piper.PiperTTS(piper.PiperModel())
print({"ctranslate2", "huggingface_hub", "onnxruntime", "piper"} & set(sys.modules))
"""
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert result.stdout.strip() == "set()"
