"""The models kept on this machine: each is fetched and converted once, and appears whole or not at all."""

import asyncio
import hashlib
import json
import shutil
import sys
import time
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from sayso_speech.errors import SpeechError
from sayso_speech.events import Progress, Report
from sayso_speech.whisper.engine import Interrupt

_FORMAT = 1  # Raise it when the converted files change.
_SIZES = "sizes.json"
_PROGRESS_S = 0.2
_OPENAI_NAMES = {"turbo": "large-v3-turbo", "large": "large-v3"}
# Fine-tuned models often come without their tokenizer, which their vocabulary's size gives away.
_TOKENIZERS = {51864: "openai/whisper-tiny.en", 51866: "openai/whisper-large-v3"}
_USUAL_TOKENIZER = "openai/whisper-tiny"


class Shelf:
    def __init__(self, folder: Path, environment: Mapping[str, str]) -> None:
        """`environment` is what child processes may see."""
        self._folder, self.environment = folder, environment

    async def fetch(self, model: str, report: Report) -> Path:
        """The folder to load `model` from: a size such as `small`, a name on the hub, or a folder."""
        source = _source(model)
        if isinstance(source, Path) and all((source / name).exists() for name in ("model.bin", "tokenizer.json")):
            return source
        target = self._folder / _shelf_name(source)
        if _is_intact(target):
            return target
        from filelock import AsyncFileLock

        try:
            self._folder.mkdir(parents=True, exist_ok=True)
            async with AsyncFileLock(f"{target}.lock"):
                if not _is_intact(target):
                    await self._install(model, source, target, report)
        except OSError as error:
            raise SpeechError(
                "model_download_failed",
                f"The speech model could not be saved in {self._folder}: {error.strerror}.",
                "Free some space there (small needs 1.6 GB at first), then run `sayso model fetch`.",
                retryable=True,
            ) from error
        return target

    def discard(self, folder: Path) -> bool:
        """Drops a damaged model, unless the folder is the user's own."""
        if folder.parent == self._folder:
            shutil.rmtree(folder, ignore_errors=True)
        return folder.parent == self._folder

    async def _install(self, model: str, source: Path | str, target: Path, report: Report) -> None:
        downloads, staging = Path(f"{target}.download"), Path(f"{target}.new")
        if isinstance(source, str):
            await _download(model, source, downloads, report)
            source = downloads
        is_converted = (source / "model.bin").exists()
        if not (source / "config.json").exists() or not (is_converted or any(source.glob("*.safetensors"))):
            raise _unusable(model, "it has no config.json with model.safetensors or model.bin")
        shutil.rmtree(staging, ignore_errors=True)
        staging.mkdir()
        if (source / "tokenizer.json").exists():
            shutil.copyfile(source / "tokenizer.json", staging / "tokenizer.json")
        else:
            repo = _TOKENIZERS.get(_vocabulary_size(source), _USUAL_TOKENIZER)
            await _download(model, repo, staging, report, only=("tokenizer.json",))
        report(Progress("convert", model, 0, 1))
        if is_converted:
            for path in [source / "model.bin", source / "config.json", *source.glob("vocabulary.*")]:
                await asyncio.to_thread(shutil.copyfile, path, staging / path.name)
        else:
            await self._convert(model, source, staging)
        (staging / _SIZES).write_text(json.dumps({path.name: path.stat().st_size for path in staging.iterdir()}))
        shutil.rmtree(target, ignore_errors=True)
        staging.rename(target)
        shutil.rmtree(downloads, ignore_errors=True)
        report(Progress("convert", model, 1, 1))

    async def _convert(self, model: str, source: Path, target: Path) -> None:
        command = [sys.executable, "-P", "-m", "sayso_speech.whisper.convert", str(source), str(target)]
        child = await asyncio.create_subprocess_exec(*command, env=self.environment, stderr=asyncio.subprocess.PIPE)
        try:
            _, complaint = await child.communicate()
        finally:
            if child.returncode is None:
                child.kill()
                await child.wait()
        if child.returncode:
            lines = complaint.decode(errors="replace").strip().splitlines() or ["it ran out of memory"]
            raise _unusable(model, f"converting it failed ({lines[-1]})")


async def _download(model: str, repo: str, folder: Path, report: Report, only: tuple[str, ...] = ()) -> None:
    loop, interrupt, shown = asyncio.get_running_loop(), Interrupt(), 0.0

    def progress(done: int, total: int) -> None:
        nonlocal shown
        interrupt.check()
        if time.monotonic() - shown > _PROGRESS_S:
            shown = time.monotonic()
            loop.call_soon_threadsafe(report, Progress("download", model, done, total))

    def work() -> None:
        from sayso_speech.whisper.download import download

        download(repo, folder, progress, only)

    try:
        await asyncio.to_thread(work)
    finally:
        interrupt.request()


def _source(model: str) -> Path | str:
    """A bare name is never a folder, or any `small` in the current folder would be taken for the model."""
    path = Path(model).expanduser()
    if path.name == model:
        return f"openai/whisper-{_OPENAI_NAMES.get(model.lower(), model.lower())}"
    if path.is_dir():
        return path.resolve()
    if path.is_absolute() or model.startswith("."):
        raise _unusable(model, "there is no such folder")
    return model


def _shelf_name(source: Path | str) -> str:
    if isinstance(source, str):
        return f"{source.replace('/', '--')}-v{_FORMAT}"
    version = [(str(path), path.stat().st_mtime_ns) for path in sorted(source.iterdir()) if path.is_file()]
    return f"{source.name}-{hashlib.sha256(repr(version).encode()).hexdigest()[:12]}-v{_FORMAT}"


def _is_intact(folder: Path) -> bool:
    with suppress(OSError, ValueError):
        sizes = json.loads((folder / _SIZES).read_bytes())
        return all((folder / name).stat().st_size == size for name, size in sizes.items())
    return False


def _vocabulary_size(folder: Path) -> int:
    with suppress(OSError, ValueError, KeyError):
        if (folder / "vocabulary.json").exists():
            return len(json.loads((folder / "vocabulary.json").read_bytes()))
        if (folder / "vocabulary.txt").exists():
            return len((folder / "vocabulary.txt").read_bytes().splitlines())
        return int(json.loads((folder / "config.json").read_bytes())["vocab_size"])
    return 0


def _unusable(model: str, cause: str) -> SpeechError:
    return SpeechError(
        "bad_speech_model",
        f"{model} cannot be used as the speech model: {cause}.",
        "Set SAYSO_WHISPER_MODEL to tiny, base, small, or a Whisper model in the safetensors or CTranslate2 format.",
    )
