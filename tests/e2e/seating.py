"""Quicker ways to a desk than a whole app with its speech model."""


def sit_at(desk, monkeypatch):
    """Puts this very process on the desk."""
    for name, value in desk.env.items():
        monkeypatch.setenv(name, value)


def heard_by(transcriber):
    """The variables for an app that loads no model, and hears whatever `transcriber.text` says."""
    return {"SAYSO_WHISPER_URL": transcriber.url, "SAYSO_SPEECH_PROVIDER": "whisper-service"}
