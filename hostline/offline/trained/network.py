"""A frozen BERT with low-rank adapters and a tagging head, in PyTorch. Only training imports it."""

from typing import Any

import torch
from torch.nn import functional

from hostline.offline.trained.merging import LINEARS, TOKEN_TYPES, Weights
from hostline.offline.trained.reading import Labels

RANK = 16
ADAPTER_SCALE = 2
DROPOUT = 0.1
# Of the wide products alone. Half precision is the faster only on a processor that has instructions for it.
PRECISION = torch.bfloat16 if torch.cpu.get_capabilities().get("avx512_bf16") else torch.float32


class Network:
    def __init__(self, config: dict[str, Any], base: Weights, labels: Labels) -> None:
        self._config, self._labels, width = config, labels, config["hidden_size"]
        self._frozen = {name: torch.from_numpy(tensor) for name, tensor in base.items()}
        outputs = 2 + len(labels.acts) + len(labels.roles)
        trained = {
            "questions": torch.zeros(len(labels.questions), width),
            "marks": torch.zeros(labels.marks + 1, width),
            "head.weight": torch.randn(outputs, width) * 0.02,
            "head.bias": torch.zeros(outputs),
        }
        for name, tensor in self._frozen.items():
            if tensor.ndim == 1 and not name.startswith(("pooler", "cls")):
                trained[name] = tensor.clone()
            elif (linear := name.removesuffix(".weight")).endswith(LINEARS):
                trained[f"{linear}.down"] = torch.randn(RANK, tensor.shape[1]) / tensor.shape[1] ** 0.5
                trained[f"{linear}.up"] = torch.zeros(tensor.shape[0], RANK)
                self._frozen[name] = tensor.to(PRECISION)
        self.trained = {name: tensor.requires_grad_() for name, tensor in trained.items()}

    def scores(self, ids: Any, types: Any, present: Any, *, learning: bool) -> Any:
        frozen, trained, config = self._frozen, self.trained, self._config
        (rows, length), heads = ids.shape, config["num_attention_heads"]

        def linear(states: Any, name: str) -> Any:
            weight, down, up = frozen[f"{name}.weight"], trained[f"{name}.down"], trained[f"{name}.up"]
            states, bias, down, up = (t.to(PRECISION) for t in (states, trained[f"{name}.bias"], down, up))
            return functional.linear(states, weight, bias).addmm_(states @ down.T, up.T, alpha=ADAPTER_SCALE)

        def norm(states: Any, name: str) -> Any:
            scale, shift = trained[f"{name}.LayerNorm.weight"], trained[f"{name}.LayerNorm.bias"]
            return functional.layer_norm(states, scale.shape, scale, shift, config["layer_norm_eps"])

        states = frozen["embeddings.word_embeddings.weight"][ids] + self._token_types()[types]
        states = norm(states + frozen["embeddings.position_embeddings.weight"][:length], "embeddings")
        states = functional.dropout(states, DROPOUT, learning).flatten(0, 1)
        for index in range(config["num_hidden_layers"]):
            at, narrow = f"encoder.layer.{index}", states.to(PRECISION)
            query, key, value = (
                linear(narrow, f"{at}.{name}").float().view(rows, length, heads, -1).transpose(1, 2)
                for name in LINEARS[:3]
            )
            mixed = functional.scaled_dot_product_attention(query, key, value, present[:, None, None, :])
            mixed = linear(mixed.transpose(1, 2).reshape(states.shape), f"{at}.attention.output.dense")
            states = norm(states + mixed, f"{at}.attention.output")
            widened = functional.gelu(linear(states, f"{at}.intermediate.dense"))
            states = norm(states + linear(widened, f"{at}.output.dense"), f"{at}.output")
        states = functional.dropout(states, DROPOUT, learning)
        return functional.linear(states, trained["head.weight"], trained["head.bias"]).view(rows, length, -1)

    def learnt(self) -> dict[str, Any]:
        """What `merge` takes, at half precision."""
        kept = {name: tensor * (ADAPTER_SCALE if name.endswith(".up") else 1) for name, tensor in self.trained.items()}
        return {
            name: tensor.detach().half().numpy() for name, tensor in (kept | {TOKEN_TYPES: self._token_types()}).items()
        }

    def resume(self, learnt: Weights, earlier: Labels) -> None:
        """A question, act or role that `earlier` lacks starts as the average of those that it has."""
        old, new = (_rows(labels) for labels in (earlier, self._labels))
        for name, tensor in self.trained.items():
            values = torch.from_numpy(learnt[name]) / (ADAPTER_SCALE if name.endswith(".up") else 1)
            if names := old.get(name):
                by_label = dict(zip(names, values, strict=True))
                values = torch.stack([by_label.get(label, values.mean(0)) for label in new[name]])
            tensor.data = values

    def _token_types(self) -> Any:
        """A row for each question and mark, so that the merged model needs no input that a BERT lacks."""
        pairs = self.trained["questions"][:, None] + self.trained["marks"][None]
        return pairs.flatten(0, 1) + self._frozen[TOKEN_TYPES][0]


def _rows(labels: Labels) -> dict[str, list[str]]:
    """What each row stands for, in the tensors that have a row for each label."""
    outputs = ["opens a part", "opens a span", *(f"<{act}>" for act in labels.acts), *(f"({r})" for r in labels.roles)]
    return {"questions": labels.questions, "head.weight": outputs, "head.bias": outputs}
