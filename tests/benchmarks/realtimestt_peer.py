"""Plays clips to RealtimeSTT at its fastest settings: a line of hex PCM in, `[text, seconds]` out."""

import json
import sys
import threading
import time

_BLOCK, _BYTES_S, _PATIENCE_S = 1024, 32_000, 8


def hear(recorder, pcm):
    heard = []
    recorder.clear_audio_queue()
    listening = threading.Thread(target=lambda: heard.extend([recorder.text(), time.perf_counter()]))
    listening.start()
    time.sleep(0.2)
    started, at = time.perf_counter(), 0
    while listening.is_alive() and at < len(pcm) + _PATIENCE_S * _BYTES_S:
        time.sleep(max(0, started + (at + _BLOCK) / _BYTES_S - time.perf_counter()))
        recorder.feed_audio(pcm[at : at + _BLOCK].ljust(_BLOCK, b"\0"))
        at += _BLOCK
    if not heard:
        recorder.abort()
        return "", None
    return heard[0], heard[1] - started


if __name__ == "__main__":
    from RealtimeSTT import AudioToTextRecorder

    replies, sys.stdout = sys.stdout, sys.stderr
    with AudioToTextRecorder(
        model=sys.argv[1],
        language="en",
        device="cpu",
        compute_type="int8",
        use_microphone=False,
        spinner=False,
        no_log_file=True,
        beam_size=1,
        early_transcription_on_silence=0.01,
        silero_backend="raw_onnx",
        silero_deactivity_detection=True,
        deactivity_silence_confirmation_duration=0.1,
        post_speech_silence_duration=0.3,
        faster_whisper_vad_filter=False,
    ) as recorder:
        print("ready", file=replies, flush=True)
        for line in sys.stdin:
            print(json.dumps(hear(recorder, bytes.fromhex(line))), file=replies, flush=True)
