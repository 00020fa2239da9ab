"""VS Code."""

from pathlib import Path
from typing import Annotated, Literal

from msgspec import Meta

from sayso.tools import vscode_link as link
from sayso_agent.errors import ToolError
from sayso_agent.tools import files
from sayso_agent.tools.access import locate
from sayso_agent.tools.naming import named, the_one
from sayso_agent.tools.tool import Arguments, Context, Filled, Outcome, Phrases, Scene, tool
from sayso_agent.trust import Question

Arrangement = Literal[
    "split-right", "split-down", "single", "two-columns", "three-columns", "two-rows", "grid",
    "move-left", "move-right", "toggle-sidebar", "toggle-panel", "zen",
]  # fmt: skip


async def _ask_to_open(context: Context, path: str, line: int) -> Question | None:
    target = locate(context.surroundings, path)
    if not target.exists() and link.has_companion():
        matches = await link.tell("find", name=Path(path).name)
        ends = [match for match in matches if Path(match).match(path)] or matches
        target = Path(the_one(path, ends, str, "file in the open project") if len(ends) != 1 else ends[0])
    if not target.exists():
        raise ToolError(f"There is no {target}.")
    context.found["target"] = target
    is_workspace = target.suffix.casefold() == ".code-workspace"
    return Question(f"Open {target.name}? It can make programs run.", str(target)) if is_workspace else None


@tool(question=_ask_to_open)
async def vscode_open(context: Context, path: Filled, line: Annotated[int, Meta(ge=0)] = 0) -> Outcome:
    """Open a file, at a `line`, or a folder in VS Code. A bare name is also looked for in the open project."""
    target: Path = context.found["target"]
    if target.is_file() and link.has_companion():
        await link.tell("open", path=str(target), line=max(1, line))
    else:
        await link.run_code(
            context.surroundings.environment, *(["--goto", f"{target}:{line}"] if line else [str(target)])
        )
    return Outcome(f"Opened {target.name}{f' at line {line}' * bool(line)} in VS Code.")


def _projects(_: Scene) -> list[str]:
    return [path.name.removesuffix(".code-workspace") for path in link.recent_projects()]


def _recent(scene: Scene, slots: dict[str, str]) -> Arguments | None:
    return slots if len(named(slots["name"], _projects(scene), str, exactly=True)) == 1 else None


_OPEN = ["open [up] (the|my) {name} project [in (vs code|vscode|code)]", "open [the] project {name}"]


@tool(phrases=[Phrases(_OPEN, _recent)], learns="any text", names={"name": _projects})
async def vscode_project(context: Context, name: Filled) -> Outcome:
    """Open one of VS Code's recent projects by its spoken name."""
    projects, spoken = link.recent_projects(), name.casefold().removesuffix(" project")
    found = named(spoken, projects, lambda path: path.name.removesuffix(".code-workspace"))
    project = found[0] if len(found) == 1 else the_one(spoken, found or projects, str, "recent project")
    await link.run_code(context.surroundings.environment, str(project))
    return Outcome(f"Opened {project.name} in VS Code.")


async def _ask_to_create(context: Context, name: str) -> Question | None:
    if not (root := await link.tell("folder")):
        raise ToolError("VS Code has no folder open.")
    context.found["path"] = str(Path(root, name))
    return files.ask_to_create(context, context.found["path"])


@tool(question=_ask_to_create)
async def vscode_create_folder(context: Context, name: Filled) -> Outcome:
    """Create a folder in the project that is open in VS Code."""
    outcome: Outcome = await files.create_folder.run(context, context.found["path"])
    return outcome


@tool()
async def vscode_theme(_: Context, name: Filled) -> Outcome:
    """Change VS Code's colour theme."""
    theme = the_one(name, await link.tell("themes"), lambda theme: theme["label"], "installed theme")
    await link.tell("theme", id=theme["id"])
    return Outcome(f"VS Code's theme is now {theme['label']}.")


async def _ask_to_run(context: Context, name: str) -> Question:
    task = context.found["task"] = the_one(name, await link.tell("tasks"), lambda task: task["name"], "task")
    return Question(f"Run VS Code's task “{task['name']}”?", task["command"])


@tool(question=_ask_to_run, learns="never")
async def vscode_task(context: Context, name: Filled) -> Outcome:
    """Start a task of the project that is open in VS Code. The user is asked first."""
    task = context.found["task"]
    await link.tell("task", name=task["name"], approved=task["command"])
    return Outcome(f"Started the task {task['name']} in VS Code.")


@tool(
    phrases=[
        Phrases(["split the editor [[to the] right]"], lambda *_: {"how": "split-right"}),
        Phrases(["split the editor down"], lambda *_: {"how": "split-down"}),
    ],
    learns="any text",
)
async def vscode_arrange(_: Context, how: Arrangement) -> Outcome:
    """Split or arrange VS Code's editors."""
    groups = await link.tell("arrange", how=how)
    return Outcome(f"VS Code: {how.replace('-', ' ')} ({groups} editor group{'s' * (groups != 1)}).")
