"""How to reach an MCP server."""

import hashlib
from dataclasses import dataclass, field


@dataclass(frozen=True)
class ServerConfig:
    """A `command` or a `url`. A `fault` says why its entry cannot be used."""

    name: str
    command: str = ""
    args: tuple[str, ...] = field(default=(), repr=False)
    env: dict[str, str] = field(default_factory=dict, repr=False)
    cwd: str = ""
    url: str = field(default="", repr=False)
    headers: dict[str, str] = field(default_factory=dict, repr=False)
    timeout_s: float = 120
    secrets: tuple[str, ...] = field(default=(), repr=False)  # To keep out of its errors.
    fault: str = ""

    @property
    def identity(self) -> str:
        """Saved schemas and the user's rules belong to this, so that neither passes to another program of the name."""
        return hashlib.sha256(repr((self.name, self.command, self.args, self.url)).encode()).hexdigest()[:16]
