"""Whisper on this machine: fetching, converting and decoding."""
