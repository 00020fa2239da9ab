"""The program's own error, and those of its parts."""

from sayso_agent.errors import AgentError
from sayso_speech.errors import SpeechError


class SaysoError(AgentError):
    """A fault in the settings, the desktop or the use of a command."""


EXPLAINED = (AgentError, SpeechError)
