"""Reads a Whisper checkpoint in the Transformers layout, without torch."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import onnx  # noqa: F401  (Teaches NumPy bfloat16, in which many fine-tuned checkpoints are saved.)
from numpy.typing import NDArray
from safetensors import safe_open

Weights = NDArray[np.float32]


class Checkpoint:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.config = json.loads((folder / "config.json").read_bytes())
        shards: list[Any] = [safe_open(path, framework="numpy") for path in sorted(folder.glob("*.safetensors"))]
        self._shard_of = {name: shard for shard in shards for name in shard.keys()}  # noqa: SIM118

    def __getitem__(self, name: str) -> Weights:
        name = f"model.{name}"
        return np.asarray(self._shard_of[name].get_tensor(name), dtype=np.float32)

    def linear(self, *names: str) -> tuple[Weights, Weights]:
        """The weight and bias of the named layers, stacked so that one product serves them all."""
        weights = [self[f"{name}.weight"] for name in names]
        biases = [
            np.zeros(len(weight), np.float32) if name.endswith("k_proj") else self[f"{name}.bias"]
            for name, weight in zip(names, weights, strict=True)
        ]
        return np.concatenate(weights), np.concatenate(biases)

    def layers(self, side: str) -> list[str]:
        return [f"{side}.layers.{index}" for index in range(self.config[f"{side}_layers"])]

    def heads(self, side: str) -> int:
        return int(self.config[f"{side}_attention_heads"])
