"""Which files may be touched without asking."""

import re
from pathlib import Path

from sayso_agent.surroundings import Surroundings
from sayso_agent.trust import Question, Rule

_SECRET_NAME = re.compile(
    r"\.env(\..*|rc)?|.*\.(env|pem|key|p12|pfx|jks|keystore|kdbx|ppk|gpg|tfvars|tfstate)|id_(rsa|dsa|ecdsa|ed25519).*"
    r"|\.(ssh|aws|azure|gnupg|kube|docker|netrc|npmrc|pypirc|pgpass|git-credentials|\w*_history)"
    r"|\.?(credentials?|secrets?|passwords?|tokens?|mcp|service[-_]?account)(\.(json|ya?ml|toml|ini|txt|csv|xml))?",
    re.IGNORECASE,
)


def locate(surroundings: Surroundings, path: str) -> Path:
    """The real place, with every link and `..` followed."""
    return (surroundings.workspace / Path(path).expanduser()).resolve()


def shown(surroundings: Surroundings, path: Path) -> str:
    workspace = surroundings.workspace.resolve()
    return str(path.relative_to(workspace)) if workspace in path.parents else str(path)


def is_own(surroundings: Surroundings, path: Path) -> bool:
    # Compared without case, as the file systems of Windows and macOS do.
    return any(
        Path(str(path).casefold()).is_relative_to(str(own.resolve()).casefold()) for own in surroundings.own_paths
    )


def is_secret(name: str) -> bool:
    return bool(_SECRET_NAME.fullmatch(name)) and not name.endswith((".example", ".sample", ".pub"))


def concern(surroundings: Surroundings, given: str, *, writing: bool) -> str:
    """Why the user must be asked; empty if they need not be."""
    path, workspace = locate(surroundings, given), surroundings.workspace.resolve()
    if is_own(surroundings, path):
        return "holds Sayso's own settings or data"
    if not path.is_relative_to(workspace):
        return "is outside the workspace"
    # The name that was given counts too: `.env` may be a link to a file with a harmless one.
    parts = [*path.relative_to(workspace).parts, *(p for p in Path(given).parts[-1:] if p != "..")]
    if any(map(is_secret, parts)):
        return "may hold secrets"
    if writing and any(part.startswith(".") or part.casefold().rstrip(". ") == "skills" for part in parts):
        return "can make programs run"
    return ""


def ask_about(surroundings: Surroundings, verb: str, given: str, detail: str = "", *, writing: bool) -> Question | None:
    if not (reason := concern(surroundings, given, writing=writing)):
        return None
    path = locate(surroundings, given)
    # What is written to a dot-path could be anything next time, so that is asked each time.
    is_lasting = not is_own(surroundings, path) and not (writing and any(part.startswith(".") for part in path.parts))
    access = "changing" if writing else "reading"
    rules = [Rule(f"{access} {path}", f"{access} {path}")] if is_lasting else []
    return Question(f"{verb} {path.name or path}? It {reason}.", f"{path}\n{detail}".strip(), rules)
