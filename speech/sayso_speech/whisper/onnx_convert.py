"""Writes a checkpoint as two int8 ONNX graphs, an encoder and a decoder, for `OnnxEngine`.

Unlike the usual exports, the encoder takes a window of any length, and it hands the decoder its keys
and values ready-made, once for all beams.
"""

from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

from sayso_speech.whisper.checkpoint import Checkpoint, Weights
from sayso_speech.whisper.onnx_engine import PROBE_SIZE

_RUNTIME_OPS = {"DynamicQuantizeMatMul", "MultiHeadAttention"}


def convert(checkpoint: Checkpoint, folder: Path) -> None:
    _encoder(checkpoint).save(folder / "encoder.onnx")
    _decoder(checkpoint).save(folder / "decoder.onnx")
    _probe(checkpoint).save(folder / "probe.onnx")


def _encoder(checkpoint: Checkpoint) -> "_Graph":
    graph = _Graph(checkpoint, "encoder")
    x = graph.input("features", [1, checkpoint.config["num_mel_bins"], "frames"])
    for name, stride in (("encoder.conv1", 1), ("encoder.conv2", 2)):
        weights = checkpoint[f"{name}.weight"], checkpoint[f"{name}.bias"]
        x = graph.op("Gelu", graph.op("Conv", x, *weights, pads=[1, 1], strides=[stride]))
    x = graph.placed(graph.op("Transpose", x, perm=[0, 2, 1]))
    for layer in checkpoint.layers("encoder"):
        attended = graph.op("MultiHeadAttention", *graph.qkv(x, layer), num_heads=graph.heads)
        x = graph.op("Add", x, graph.linear(attended, f"{layer}.self_attn.out_proj"))
        x = graph.feed_forward(x, layer)
    x = graph.norm(x, "encoder.layer_norm")
    by_head = np.array([1, -1, checkpoint.heads("decoder"), graph.head_size])
    for layer in checkpoint.layers("decoder"):
        for part in "kv":
            heard = graph.op("Reshape", graph.linear(x, f"{layer}.encoder_attn.{part}_proj"), by_head)
            graph.output(graph.op("Transpose", heard, perm=[0, 2, 1, 3]))
    return graph


def _decoder(checkpoint: Checkpoint) -> "_Graph":
    graph = _Graph(checkpoint, "decoder")
    tokens = graph.input("tokens", ["beams", "count"], TensorProto.INT64)
    embeddings = checkpoint["decoder.embed_tokens.weight"]
    table, scales = _quantised(embeddings)
    x = graph.op("Cast", graph.op("Gather", table, tokens), to=TensorProto.FLOAT)
    x = graph.placed(graph.op("Mul", x, graph.op("Gather", scales[:, None], tokens)))
    shape = graph.op("Shape", x)
    for index, layer in enumerate(checkpoint.layers("decoder")):
        past = [graph.input(f"past_{p}{index}", ["beams", graph.heads, "past", graph.head_size]) for p in "kv"]
        attended, *present = graph.ops(
            "MultiHeadAttention",
            [*graph.qkv(x, layer), "", "", "", *past],
            3,
            num_heads=graph.heads,
            unidirectional=1,
        )
        graph.output(*present)
        x = graph.op("Add", x, graph.linear(attended, f"{layer}.self_attn.out_proj"))

        heard = [graph.input(f"heard_{p}{index}", [1, graph.heads, "frames", graph.head_size]) for p in "kv"]
        query = graph.linear(graph.norm(x, f"{layer}.encoder_attn_layer_norm"), f"{layer}.encoder_attn.q_proj")
        # All beams hear the same audio, so they are laid end to end as one batch.
        query = graph.op("Reshape", query, np.array([1, -1, embeddings.shape[1]]))
        attended = graph.op("MultiHeadAttention", query, *heard, num_heads=graph.heads)
        x = graph.op("Add", x, graph.linear(graph.op("Reshape", attended, shape), f"{layer}.encoder_attn.out_proj"))
        x = graph.feed_forward(x, layer)
    last = graph.norm(graph.op("Gather", x, np.array(-1), axis=1), "decoder.layer_norm")
    graph.output(graph.product(last, embeddings, np.zeros(len(embeddings), np.float32)))
    return graph


def _probe(checkpoint: Checkpoint) -> "_Graph":
    """A product of the largest int8 values, which shows whether a processor sums them rightly."""
    graph = _Graph(checkpoint, "encoder")
    ones = np.ones((PROBE_SIZE, PROBE_SIZE), np.float32)
    graph.output(graph.product(graph.input("ones", [PROBE_SIZE, PROBE_SIZE]), ones, np.zeros_like(ones[0])))
    return graph


def _quantised(weight: Weights) -> tuple[NDArray[np.int8], Weights]:
    scales = np.maximum(np.abs(weight).max(axis=1), 1e-12) / 127
    return np.rint(weight / scales[:, None]).astype(np.int8), scales


class _Graph:
    """One side of the model under construction. A value is a name; an array becomes a constant."""

    def __init__(self, checkpoint: Checkpoint, side: str) -> None:
        self._checkpoint, self._side = checkpoint, side
        self.heads = checkpoint.heads(side)
        self.head_size = checkpoint.config["d_model"] // self.heads
        opsets = [helper.make_opsetid("", 21), helper.make_opsetid("com.microsoft", 1)]
        self._model = helper.make_model(helper.make_graph([], side, [], []), opset_imports=opsets, ir_version=10)
        self._graph = self._model.graph

    def input(self, name: str, shape: list[int | str], kind: int = TensorProto.FLOAT) -> str:
        self._graph.input.append(helper.make_tensor_value_info(name, kind, shape))
        return name

    def output(self, *names: str) -> None:
        self._graph.output.extend(helper.make_tensor_value_info(n, TensorProto.FLOAT, None) for n in names)

    def ops(self, kind: str, inputs: list[str | NDArray[Any]], count: int, **attributes: Any) -> list[str]:
        names = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        outputs = [f"v{len(self._graph.node)}_{index}" for index in range(count)]
        domain = "com.microsoft" if kind in _RUNTIME_OPS else ""
        self._graph.node.append(helper.make_node(kind, names, outputs, domain=domain, **attributes))
        return outputs

    def op(self, kind: str, *inputs: str | NDArray[Any], **attributes: Any) -> str:
        return self.ops(kind, list(inputs), 1, **attributes)[0]

    def placed(self, x: str) -> str:
        positions = self.input("positions", ["count"], TensorProto.INT64)
        table = self._checkpoint[f"{self._side}.embed_positions.weight"]
        return self.op("Add", x, self.op("Gather", table, positions))

    def norm(self, x: str, name: str) -> str:
        return self.op("LayerNormalization", x, *(self._checkpoint[f"{name}.{p}"] for p in ("weight", "bias")))

    def product(self, x: str, weight: Weights, bias: Weights) -> str:
        table, scales = _quantised(weight)
        return self.op("DynamicQuantizeMatMul", x, np.ascontiguousarray(table.T), scales, "", bias)

    def linear(self, x: str, *names: str) -> str:
        return self.product(x, *self._checkpoint.linear(*names))

    def qkv(self, x: str, layer: str) -> list[str]:
        x = self.norm(x, f"{layer}.self_attn_layer_norm")
        stacked = self.linear(x, *(f"{layer}.self_attn.{part}_proj" for part in "qkv"))
        return self.ops("Split", [stacked], 3, axis=-1, num_outputs=3)

    def feed_forward(self, x: str, layer: str) -> str:
        hidden = self.op("Gelu", self.linear(self.norm(x, f"{layer}.final_layer_norm"), f"{layer}.fc1"))
        return self.op("Add", x, self.linear(hidden, f"{layer}.fc2"))

    def save(self, path: Path) -> None:
        # Weights go beside the graph: large models outgrow the 2 GB that one ONNX file can hold.
        onnx.save(self._model, path, save_as_external_data=True, location=f"{path.stem}.weights")

    def _constant(self, array: NDArray[Any]) -> str:
        name = f"c{len(self._graph.initializer)}"
        self._graph.initializer.append(numpy_helper.from_array(array, name))
        return name
