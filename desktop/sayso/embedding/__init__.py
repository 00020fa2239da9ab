"""Sayso inside another Python program. Import these names from `sayso`."""

from sayso.embedding.assistant import Assistant, AsyncAssistant
from sayso.embedding.failure import AssistantError
from sayso.embedding.functions import Function
from sayso.events import Activity, Cancelled, Event, Failed
from sayso_agent.events import (
    Approval,
    Compacting,
    Result,
    Retrying,
    ServerFault,
    TeammateNews,
    Text,
    Thinking,
    ToolCall,
    ToolResult,
    Usage,
)
from sayso_agent.trust import Verdict
from sayso_speech.events import Notice

__all__ = [
    "Activity",
    "Approval",
    "Assistant",
    "AssistantError",
    "AsyncAssistant",
    "Cancelled",
    "Compacting",
    "Event",
    "Failed",
    "Function",
    "Notice",
    "Result",
    "Retrying",
    "ServerFault",
    "TeammateNews",
    "Text",
    "Thinking",
    "ToolCall",
    "ToolResult",
    "Usage",
    "Verdict",
]
