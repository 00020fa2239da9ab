"""What the one loop runs as."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from sayso_agent.models.model import Model
from sayso_agent.skills.shelf import Shelf
from sayso_agent.tools.tool import Scene, Tool


@dataclass(frozen=True)
class Role:
    scene: Scene
    model: Callable[[], Model]  # Asked at each step, so that a long job follows the user to another provider.
    prompt: str
    tools: Mapping[str, Tool]
    hosted: Sequence[str]
    steps: int
    skills: Shelf | None = None
    brief: str = ""  # The work that another model gave it. It then ends with a report, never with a tool's words.
    before_step: Callable[[], None] = lambda: None  # Raises `AgentError` if it may take no more.
