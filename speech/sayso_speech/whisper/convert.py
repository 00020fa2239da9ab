"""Converts a checkpoint for both runtimes. It runs as a program, to give its gigabytes back when it ends."""

import sys
from pathlib import Path

from sayso_speech.whisper import ct2_convert, onnx_convert
from sayso_speech.whisper.checkpoint import Checkpoint

if __name__ == "__main__":
    source, target = map(Path, sys.argv[1:])
    checkpoint = Checkpoint(source)
    onnx_convert.convert(checkpoint, target)
    ct2_convert.convert(checkpoint, target)
