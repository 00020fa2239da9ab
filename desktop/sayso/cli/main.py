"""Parses the command line. Each command's module is imported only when it runs, to keep start-up short."""

import argparse
import gc
import importlib
import os
import sys
from pathlib import Path
from types import ModuleType

_GROUPS = {
    "model": "get the speech model ahead of use",
    "key": "store an API key",
    "cache": "see or forget what has been learned",
    "history": "list or delete past conversations",
    "mcp": "manage MCP servers, or be one",
    "rules": "see or revoke what is always allowed",
    "vscode": "the companion extension for VS Code",
}
_CONTROLS = {
    "start": "start listening, until `stop`",
    "stop": "stop listening, and act on what was said",
    "toggle": "start listening until silence, or stop",
    "dictate": "start dictating into the focused app, or stop",
    "cancel": "abandon the request in progress",
    "show": "open the typed window",
    "quit": "end the running app",
}


def main() -> int:
    given = sys.argv[1:]
    split = given.index("--") if given[:2] == ["mcp", "add"] and "--" in given else len(given)
    arguments = _parser(given).parse_args(given[:split])
    arguments.rest = given[split + 1 :]  # A server's own command, whose options are not Sayso's.
    for stream in (sys.stdin, sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(encoding="utf-8-sig" if stream is sys.stdin else "utf-8", errors="replace")
    module, function = arguments.run.split(":")
    try:
        return int(getattr(_loaded(f"sayso.cli.{module}"), function)(arguments))
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Or the final flush complains too.
        return 141
    except Exception as error:
        from sayso.cli.output import output_for
        from sayso.events import Stamped
        from sayso.explaining import explain
        from sayso.log import start_log

        start_log(debug=arguments.debug)  # Not every command has, and an unforeseen fault is written there.
        output_for(arguments)(Stamped(explain(error)))
        return 1
    finally:
        gc.freeze()  # Or the interpreter would look through every SDK's classes for garbage as it exits.


def _loaded(module: str) -> ModuleType:
    """What is imported lives as long as the process, so looking through it for garbage would only take time."""
    gc.disable()
    try:
        return importlib.import_module(module)
    finally:
        gc.freeze()
        gc.enable()


def _parser(given: list[str]) -> argparse.ArgumentParser:
    printing = argparse.ArgumentParser(add_help=False)
    printing.add_argument("--json", action="store_true", help="print JSON, one object a line")
    printing.add_argument("--debug", action="store_true", help="log the time of each stage")
    printing.add_argument("--env-file", type=Path, metavar="FILE", help="read variables from this file too")
    serving = argparse.ArgumentParser(add_help=False, parents=[printing])
    serving.add_argument("-m", "--model", help="a model, a provider, or PROVIDER:MODEL")
    serving.add_argument("-t", "--tools", metavar="NAMES", help="allow only these tools (names or globs, with commas)")
    serving.add_argument("--no-cache", action="store_true", help="send every request to the model")
    serving.add_argument("--approve", choices=["ask", "yes", "no"], help="how to answer for risky calls")
    serving.add_argument("--timeout", type=_seconds, metavar="SECONDS", help="give up on a turn after this long")
    serving.add_argument("--workspace", type=Path, metavar="DIR", help="the folder that the file tools work in")
    turns = argparse.ArgumentParser(add_help=False, parents=[serving])
    which = turns.add_mutually_exclusive_group()
    which.add_argument(
        "--conversation", type=_text, metavar="ID", default="", help="continue this conversation, or start it"
    )
    which.add_argument("--new", action="store_true", help="start a new conversation")

    description = "Hold a key, speak, and it happens. With no command, runs the tray app."
    parser = argparse.ArgumentParser("sayso", description=description, parents=[turns], allow_abbrev=False)
    parser.set_defaults(run="desktop:run")
    groups = {"": parser.add_subparsers(title="commands", metavar="COMMAND", dest="command")}

    def command(name: str, run: str, help: str, options: argparse.ArgumentParser = printing) -> argparse.ArgumentParser:
        group, _, word = name.rpartition(" ")
        if group not in groups:
            groups[group] = (
                groups[""].add_parser(group, help=_GROUPS[group]).add_subparsers(required=True, metavar="ACTION")
            )
        added = groups[group].add_parser(word, help=help, description=help, parents=[options])
        added.set_defaults(run=run)
        return added

    ask = command("ask", "ask:run", "make one request", turns).add_mutually_exclusive_group(required=True)
    ask.add_argument("text", nargs="*", default=[], metavar="TEXT")
    ask.add_argument("--audio", type=Path, metavar="FILE", help="take the request from a recording (or `sample`)")
    ask.add_argument("--mic", action="store_true", help="take the request from the microphone")
    command("chat", "chat:run", "converse in the terminal", turns)
    transcribe = command("transcribe", "speech:transcribe", "turn recordings into text")
    transcribe.add_argument("files", nargs="+", type=Path, metavar="FILE")
    command("doctor", "doctor:run", "test every part, and say how to mend what fails")
    command("devices", "speech:devices", "list the microphones")
    model = command("model fetch", "speech:fetch_model", "download and convert it")
    model.add_argument("name", nargs="?", help="a model other than the one in the settings")
    key = command("key set", "key:run", "read a key from the keyboard or standard input, and store it")
    key.add_argument(
        "name", nargs="?", default="ANTHROPIC_API_KEY", help="its variable, or a profile (default: %(default)s)"
    )
    server = command("mcp add", "mcp:add", "add a server: NAME URL, or NAME -- COMMAND ARGS")
    server.add_argument("name")
    server.add_argument("target", nargs="*", metavar="URL")
    server.add_argument("-e", "--env", action="append", default=[], metavar="NAME=VALUE")
    server.add_argument("-H", "--header", action="append", default=[], metavar="NAME:VALUE")
    command("mcp list", "mcp:show", "start each server, and show its tools or its error")
    command("mcp remove", "mcp:remove", "remove a server").add_argument("name")
    command("mcp import", "mcp:take_over", "copy Claude Desktop's servers").add_argument("file", nargs="?", type=Path)
    command("mcp serve", "serve:on_stdio", "offer Sayso to an MCP client, on standard input and output", serving)
    serve = command("serve", "serve:on_http", "serve MCP and the Activity protocol over HTTP, on this machine", serving)
    serve.add_argument("--port", type=_port, default=8765, help="0 takes any free one (default: %(default)s)")
    command("cache list", "cache:show", "list the learned commands, kept answers and routines")
    explain = command("cache explain", "cache:explain", "say what the cache would do, and run nothing", turns)
    explain.add_argument("text", nargs="*", metavar="TEXT", help="a request; with none, one a line from standard input")
    forget = command("cache forget", "cache:forget", "forget one entry")
    forget.add_argument(
        "which", nargs="+", metavar="ID|TEXT", help="its id from `cache list`, or a request that hits it"
    )
    command("cache clear", "cache:clear", "forget all that was learned; routines stay")
    export = command("export", "data:export", "write all your data to a folder, in open formats")
    export.add_argument("folder", nargs="?", type=Path, help="a new or empty one (default: sayso-export-DATE)")
    history = command("history list", "data:show", "list the latest conversations")
    history.add_argument("words", nargs="*", help="only those in which these were said")
    command("history delete", "data:delete", "delete one conversation for good").add_argument("id")
    clear = command("history clear", "data:clear", "delete every conversation, and what was learned, for good")
    clear.add_argument("--yes", action="store_true", help="do not ask first")
    command("rules list", "rules:show", "list them")
    command("rules revoke", "rules:revoke", "take one back").add_argument("number", type=int)
    command("vscode install", "vscode:install", "install it")
    command("watch", "remote:run", "print the running app's events as JSON")
    for name, help in _CONTROLS.items():
        command(name, "remote:run", help)
    schema = command("schema", "schema:run", "print the JSON Schema of the events, or of the messages to a piped chat")
    schema.add_argument("of", nargs="?", choices=["events", "messages"], default="events")
    command("version", "version:run", "print the version")

    # The command's own defaults would silently undo an option that came before it, such as `--approve no`.
    if given and given[0].startswith("-") and parser.parse_known_args(given)[0].command:
        parser.error("options go after the command")
    return parser


def _text(given: str) -> str:
    """An argument may hold bytes that are no text, which the store could not keep."""
    return given.encode(errors="replace").decode()


def _port(text: str) -> int:
    if not text.isdecimal() or int(text) > 65535:
        raise argparse.ArgumentTypeError("give a number from 0 to 65535")
    return int(text)


def _seconds(text: str) -> float:
    if not text.replace(".", "", 1).isdecimal() or not float(text):
        raise argparse.ArgumentTypeError("give a number of seconds above 0")
    return float(text)
