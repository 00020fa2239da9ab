"""Writes a checkpoint in CTranslate2's int8 format. Its own converter needs torch."""

from pathlib import Path
from typing import Any

from ctranslate2.specs import WhisperSpec
from faster_whisper.tokenizer import _LANGUAGE_CODES
from tokenizers import Tokenizer

from sayso_speech.whisper.checkpoint import Checkpoint


def convert(checkpoint: Checkpoint, folder: Path) -> None:
    """`folder` already holds the tokenizer."""

    def linear(target: Any, *names: str) -> None:
        target.weight, target.bias = checkpoint.linear(*names)

    def norm(target: Any, name: str) -> None:
        target.gamma, target.beta = checkpoint[f"{name}.weight"], checkpoint[f"{name}.bias"]

    sides = ("encoder", "decoder")
    spec = WhisperSpec(*(n for side in sides for n in (len(checkpoint.layers(side)), checkpoint.heads(side))))
    linear(spec.encoder.conv1, "encoder.conv1")
    linear(spec.encoder.conv2, "encoder.conv2")
    embeddings = checkpoint["decoder.embed_tokens.weight"]
    spec.decoder.embeddings.weight = spec.decoder.projection.weight = embeddings
    for side in sides:
        stack = getattr(spec, side)
        stack.position_encodings.encodings = checkpoint[f"{side}.embed_positions.weight"]
        norm(stack.layer_norm, f"{side}.layer_norm")
        for layer, name in zip(stack.layer, checkpoint.layers(side), strict=True):
            norm(layer.self_attention.layer_norm, f"{name}.self_attn_layer_norm")
            linear(layer.self_attention.linear[0], *(f"{name}.self_attn.{part}_proj" for part in "qkv"))
            linear(layer.self_attention.linear[1], f"{name}.self_attn.out_proj")
            norm(layer.ffn.layer_norm, f"{name}.final_layer_norm")
            linear(layer.ffn.linear_0, f"{name}.fc1")
            linear(layer.ffn.linear_1, f"{name}.fc2")
            if side == "decoder":
                norm(layer.attention.layer_norm, f"{name}.encoder_attn_layer_norm")
                for target, parts in zip(layer.attention.linear, (["q"], ["k", "v"], ["out"]), strict=True):
                    linear(target, *(f"{name}.encoder_attn.{part}_proj" for part in parts))

    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    first_timestamp = tokenizer.get_vocab()["<|notimestamps|>"] + 1
    words = [tokenizer.id_to_token(index) for index in range(first_timestamp)]
    spec.register_vocabulary(words + [f"<|{n * 0.02:.2f}|>" for n in range(len(embeddings) - len(words))])
    languages = (tokenizer.token_to_id(f"<|{code}|>") for code in _LANGUAGE_CODES)
    spec.config.lang_ids = [token for token in languages if token is not None]
    spec.config.suppress_ids = []  # Each call names its own.
    spec.config.suppress_ids_begin = [tokenizer.token_to_id("Ġ"), tokenizer.token_to_id("<|endoftext|>")]
    spec.config.alignment_heads = []
    spec.validate()
    spec.optimize(quantization="int8")
    spec.save(str(folder))
