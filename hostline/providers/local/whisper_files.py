"""Finds a Whisper model by name. The first time, it converts the weights to int8 CTranslate2, without PyTorch."""

import hashlib
import json
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hostline.models.files import cached_folder, download, local_path
from hostline.support.errors import HostlineError

SOURCE_FILES = ("config.json", "tokenizer.json", "model.safetensors")

Weights = Callable[[str], NDArray[np.float32]]

SIZES = ("tiny", "base", "small")

_OTHER_SIZES = ("tiny.en", "base.en", "small.en", "medium", "medium.en", "large-v3", "large-v3-turbo")
_CONVERTED_FILES = ("model.bin", "config.json", "tokenizer.json")


def convert(config_file: Path, tokenizer_file: Path, weights_file: Path, target: Path) -> None:
    from ctranslate2.specs import WhisperSpec
    from safetensors import safe_open

    config = json.loads(config_file.read_bytes())
    spec = WhisperSpec(
        config["encoder_layers"],
        config["encoder_attention_heads"],
        config["decoder_layers"],
        config["decoder_attention_heads"],
    )
    tensors: Any = safe_open(weights_file, framework="numpy")

    def weights(name: str) -> NDArray[np.float32]:
        return np.asarray(tensors.get_tensor(f"model.{name}"), dtype=np.float32)

    _fill_encoder(spec.encoder, weights)
    _fill_decoder(spec.decoder, weights)
    spec.register_vocabulary(_vocabulary(tokenizer_file, config["vocab_size"]))
    spec.config.suppress_ids = config.get("suppress_tokens") or []
    spec.config.suppress_ids_begin = config.get("begin_suppress_tokens") or []
    spec.validate()
    spec.optimize(quantization="int8")
    spec.save(str(target))


def _vocabulary(tokenizer_file: Path, size: int) -> list[str]:
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(str(tokenizer_file))
    tokens = [tokenizer.id_to_token(index) or "" for index in range(min(size, tokenizer.get_vocab_size()))]
    # Older tokenizers leave out the timestamps, which come last, one for every 20 ms.
    return tokens + [f"<|{step / 50:.2f}|>" for step in range(size - len(tokens))]


def _fill_encoder(encoder: Any, weights: Weights) -> None:
    _fill_linear(encoder.conv1, weights, "encoder.conv1")
    _fill_linear(encoder.conv2, weights, "encoder.conv2")
    _fill_stack(encoder, weights, "encoder")


def _fill_decoder(decoder: Any, weights: Weights) -> None:
    # The output projection is tied to the embeddings, and is stored once.
    decoder.embeddings.weight = decoder.projection.weight = weights("decoder.embed_tokens.weight")
    _fill_stack(decoder, weights, "decoder")
    for index, layer in enumerate(decoder.layer):
        _fill_attention(layer.attention, weights, f"decoder.layers.{index}.encoder_attn", fused=("q", "kv"))


def _fill_stack(stack: Any, weights: Weights, name: str) -> None:
    stack.position_encodings.encodings = weights(f"{name}.embed_positions.weight")
    _fill_norm(stack.layer_norm, weights, f"{name}.layer_norm")
    for index, layer in enumerate(stack.layer):
        prefix = f"{name}.layers.{index}"
        _fill_attention(layer.self_attention, weights, f"{prefix}.self_attn", fused=("qkv",))
        _fill_norm(layer.ffn.layer_norm, weights, f"{prefix}.final_layer_norm")
        _fill_linear(layer.ffn.linear_0, weights, f"{prefix}.fc1")
        _fill_linear(layer.ffn.linear_1, weights, f"{prefix}.fc2")


def _fill_attention(attention: Any, weights: Weights, name: str, *, fused: tuple[str, ...]) -> None:
    """`fused` lists the projections that CTranslate2 stacks into each of its matrices."""
    query_bias = weights(f"{name}.q_proj.bias")
    # Whisper's keys have no bias, but a stacked matrix needs one for every row.
    biases = {"q": query_bias, "k": np.zeros_like(query_bias), "v": weights(f"{name}.v_proj.bias")}
    for linear, parts in zip(attention.linear[:-1], fused, strict=True):
        linear.weight = np.concatenate([weights(f"{name}.{part}_proj.weight") for part in parts])
        linear.bias = np.concatenate([biases[part] for part in parts])
    _fill_linear(attention.linear[-1], weights, f"{name}.out_proj")
    _fill_norm(attention.layer_norm, weights, f"{name}_layer_norm")


def _fill_linear(layer: Any, weights: Weights, name: str) -> None:
    layer.weight, layer.bias = weights(f"{name}.weight"), weights(f"{name}.bias")


def _fill_norm(norm: Any, weights: Weights, name: str) -> None:
    norm.gamma, norm.beta = weights(f"{name}.weight"), weights(f"{name}.bias")


def locate(name: str) -> Path:
    """Return the folder of the CTranslate2 model for `name`."""
    # A size wins over a folder that happens to share its name.
    if name in SIZES + _OTHER_SIZES:
        return _from_hub(f"openai/whisper-{name}")
    if folder := local_path(name):
        return _from_folder(folder)
    if "/" not in name:
        raise HostlineError(
            f"There is no Whisper model called {name!r}. Use {', '.join(SIZES)}, a Hugging Face repository or a folder."
        )
    return _from_hub(name)


def _from_hub(repo: str) -> Path:
    def build(target: Path) -> None:
        _convert(repo, {file: download(repo, repo, file) for file in SOURCE_FILES}, target)

    return cached_folder(f"{repo}-int8", build)


def _from_folder(folder: Path) -> Path:
    if all((folder / file).is_file() for file in _CONVERTED_FILES):
        return folder
    files = {file: folder / file for file in SOURCE_FILES}
    if not all(path.is_file() for path in files.values()):
        raise HostlineError(
            f"{folder} is not a Whisper model. Give a folder that holds config.json, tokenizer.json, "
            "and either model.safetensors or CTranslate2's model.bin."
        )
    # New weights in the same folder get a new conversion.
    stat = files["model.safetensors"].stat()
    version = hashlib.sha256(f"{folder}:{stat.st_size}:{stat.st_mtime_ns}".encode()).hexdigest()[:16]
    return cached_folder(f"whisper-{version}-int8", lambda target: _convert(str(folder), files, target))


def _convert(name: str, files: dict[str, Path], target: Path) -> None:
    try:
        convert(files["config.json"], files["tokenizer.json"], files["model.safetensors"], target)
        shutil.copyfile(files["tokenizer.json"], target / "tokenizer.json")
    except OSError:
        raise
    except Exception as error:  # The parsers' errors have no common base.
        raise HostlineError(
            f"{name} cannot be read as a Whisper model ({type(error).__name__}: {error}). "
            f"Give a complete copy of one, or use {', '.join(SIZES)}."
        ) from error
