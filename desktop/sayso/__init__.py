"""Sayso: hold a key, speak, and it happens."""

TYPE_CHECKING = False  # Not imported, since even `typing` would slow every command.
if TYPE_CHECKING:
    from sayso.embedding import *  # noqa: F403

__version__ = "0.1.0"


def __getattr__(name: str) -> object:
    """The Python API is loaded when it is first asked for."""
    if name[:1].isupper() or name == "__all__":
        from sayso import embedding

        if name in (*embedding.__all__, "__all__"):
            return getattr(embedding, name)
    raise AttributeError(f"module 'sayso' has no attribute {name!r}")
