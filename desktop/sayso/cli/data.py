"""`sayso export` and `sayso history`: taking one's data away, and deleting it."""

import json
import sys
import tempfile
from argparse import Namespace
from contextlib import closing
from datetime import date
from itertools import count
from pathlib import Path

from sayso.assembly import open_store
from sayso.cli.output import harmless
from sayso.errors import SaysoError
from sayso_agent import archive, damage, erasing, exporting
from sayso_agent.spoken.durations import counted
from sayso_agent.store import Store


def export(arguments: Namespace) -> int:
    folder = (arguments.folder or _unused_name()).expanduser().resolve()
    try:
        if folder.exists() and not (folder.is_dir() and not any(folder.iterdir())):
            raise SaysoError("bad_command", f"{folder} is already there.", "Name a new folder, or an empty one.")
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        # The files appear only once all are whole, so that half an export is never taken for one.
        with closing(open_store()) as store, tempfile.TemporaryDirectory(prefix=".unfinished-", dir=folder) as draft:
            exporting.export(store, Path(draft))
            for path in list(Path(draft).iterdir()):
                path.rename(folder / path.name)
    except OSError as error:
        remedy = "Choose a folder that you can write to, on a disk with room."
        raise SaysoError("export_failed", f"Cannot write to {folder}: {error.strerror}.", remedy) from error
    print(json.dumps({"folder": str(folder)}) if arguments.json else f"Your data is in {folder}.")
    return 0


def show(arguments: Namespace) -> int:
    with closing(open_store()) as store:
        found = archive.conversations(store, " ".join(arguments.words))
    for each in found:
        fields = {"id": each.id, "begun": each.begun.isoformat(), "title": each.title}
        print(json.dumps(fields) if arguments.json else harmless("  ".join(fields.values())))
    if not found and not arguments.json:
        print("There is no such conversation." if arguments.words else "There is no history.")
    return 0


def delete(arguments: Namespace) -> int:
    with closing(open_store()) as store:
        if not store.row("SELECT 1 FROM conversations WHERE id = ?", arguments.id):
            raise SaysoError("bad_command", f"There is no conversation {arguments.id}.", "See `sayso history list`.")
        erasing.erase_conversation(store, arguments.id)
        return _deleted(arguments, store, 1)


def clear(arguments: Namespace) -> int:
    if not (arguments.yes or _is_sure()):
        raise SaysoError("bad_command", "Nothing was deleted.", "To delete it all with no question, add --yes.")
    with closing(open_store()) as store:
        return _deleted(arguments, store, erasing.erase_history(store))


def _is_sure() -> bool:
    if not sys.stdin.isatty():
        return False
    question = "Delete every conversation, and all that was learned from them, for good? [y/N] "
    print(question, end="", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip().lower() in ("y", "yes")


def _deleted(arguments: Namespace, store: Store, number: int) -> int:
    left = [str(file.parent) for file in damage.copies(store.path)]
    lines = [f"Deleted {counted(number, 'conversation')}."]
    lines += [f"The damaged file in {folder} may still hold history: delete that folder too." for folder in left]
    print(json.dumps({"deleted": number, "damaged_copies": left}) if arguments.json else "\n".join(lines))
    return 0


def _unused_name() -> Path:
    names = (Path(f"sayso-export-{date.today()}{f'-{number}' * (number > 1)}") for number in count(1))
    return next(name for name in names if not name.exists())
