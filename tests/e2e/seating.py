"""Quicker ways to a desk than a whole app with its speech model."""

import asyncio


def sit_at(desk, monkeypatch):
    """Puts this very process on the desk."""
    for name, value in desk.env.items():
        monkeypatch.setenv(name, value)


def heard_by(transcriber):
    """The variables for an app that loads no model, and hears whatever `transcriber.text` says."""
    return {"SAYSO_WHISPER_URL": transcriber.url, "SAYSO_SPEECH_PROVIDER": "whisper-service"}


async def eventually(condition):
    """`until`, for a test whose own event loop must keep running."""
    async with asyncio.timeout(20):
        while not (value := condition()):
            await asyncio.sleep(0.01)
    return value
