"""Merges trained adapters into their base model, as an int8 CTranslate2 encoder, without PyTorch."""

import json
import shutil
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hostline.models.files import download

Weights = dict[str, NDArray[np.float32]]
ATTENTION = ("attention.self.query", "attention.self.key", "attention.self.value")
LINEARS = (*ATTENTION, "attention.output.dense", "intermediate.dense", "output.dense")
TOKEN_TYPES = "embeddings.token_type_embeddings.weight"


def read_weights(path: Path) -> Weights:
    from safetensors.numpy import load_file

    return {name.removeprefix("bert."): tensor.astype(np.float32) for name, tensor in load_file(path).items()}


def base_files(base: str) -> tuple[dict[str, Any], Path, Weights]:
    """A BERT's configuration, the path of its tokenizer, and its weights."""
    config, tokenizer, weights = (
        download(base, base, f) for f in ("config.json", "tokenizer.json", "model.safetensors")
    )
    return json.loads(config.read_bytes()), tokenizer, read_weights(weights)


def merge(base: str, trained: Weights, target: Path) -> None:
    from ctranslate2.specs import Activation, TransformerEncoderModelSpec, TransformerEncoderSpec
    from ctranslate2.specs.common_spec import EmbeddingsMerge
    from tokenizers import Tokenizer

    config, tokenizer, weights = base_files(base)
    weights |= trained  # Biases, norms and token types are trained whole.
    encoder = TransformerEncoderSpec(
        config["num_hidden_layers"],
        config["num_attention_heads"],
        pre_norm=False,
        activation=Activation.GELU,
        layernorm_embedding=True,
        num_source_embeddings=2,
        embeddings_merge=EmbeddingsMerge.ADD,
    )
    encoder.scale_embeddings = False
    encoder.embeddings[0].weight = weights["embeddings.word_embeddings.weight"]
    encoder.embeddings[1].weight = weights[TOKEN_TYPES]
    encoder.position_encodings.encodings = weights["embeddings.position_embeddings.weight"]

    def fill_norm(norm: Any, name: str) -> None:
        norm.gamma, norm.beta = weights[f"{name}.LayerNorm.weight"], weights[f"{name}.LayerNorm.bias"]

    def fill_linear(linear: Any, *names: str) -> None:
        linear.weight = np.concatenate(
            [weights[f"{n}.weight"] + weights[f"{n}.up"] @ weights[f"{n}.down"] for n in names]
        )
        linear.bias = np.concatenate([weights[f"{name}.bias"] for name in names])

    fill_norm(encoder.layernorm_embedding, "embeddings")
    for index, layer in enumerate(encoder.layer):
        at = f"encoder.layer.{index}"
        fill_linear(layer.self_attention.linear[0], *(f"{at}.{name}" for name in ATTENTION))
        fill_linear(layer.self_attention.linear[1], f"{at}.attention.output.dense")
        fill_norm(layer.self_attention.layer_norm, f"{at}.attention.output")
        fill_linear(layer.ffn.linear_0, f"{at}.intermediate.dense")
        fill_linear(layer.ffn.linear_1, f"{at}.output.dense")
        fill_norm(layer.ffn.layer_norm, f"{at}.output")

    spec, vocabulary = TransformerEncoderModelSpec(encoder), Tokenizer.from_file(str(tokenizer))
    spec.register_vocabulary([vocabulary.id_to_token(index) for index in range(config["vocab_size"])])
    spec.config.unk_token, spec.config.layer_norm_epsilon = "[UNK]", config["layer_norm_eps"]
    spec.validate()
    spec.optimize(quantization="int8")
    spec.save(str(target))
    shutil.copyfile(tokenizer, target / "tokenizer.json")
