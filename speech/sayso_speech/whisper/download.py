"""Downloads a model's files from the Hugging Face hub, resuming what was cut off and checking what came."""

import hashlib
from collections.abc import Callable
from pathlib import Path

import httpx2
import huggingface_hub as hub
from huggingface_hub.errors import HfHubHTTPError, HFValidationError, OfflineModeIsEnabled
from huggingface_hub.utils._headers import build_hf_headers

from sayso_speech.errors import SpeechError

_CONVERTED = ("model.bin", "config.json", "tokenizer.json", "vocabulary.json", "vocabulary.txt")
_CHECKPOINT = ("config.json", "tokenizer.json", "model.safetensors", "model-*-of-*.safetensors")
_ATTEMPTS = 4
_TIMEOUT_S = 30


def download(repo: str, folder: Path, progress: Callable[[int, int], None], only: tuple[str, ...] = ()) -> None:
    """`progress` takes the bytes done and their total, and may raise to stop the download."""
    try:
        info = hub.model_info(repo, timeout=_TIMEOUT_S)
        listed = [file.rfilename for file in info.siblings or [] if "/" not in file.rfilename]
        patterns = only or (_CONVERTED if "model.bin" in listed else _CHECKPOINT)
        names = [name for name in listed if any(Path(name).match(pattern) for pattern in patterns)]
        urls = {name: hub.hf_hub_url(repo, name, revision=info.sha) for name in names}
        facts = {name: hub.get_hf_file_metadata(url, timeout=_TIMEOUT_S) for name, url in urls.items()}
        total = sum(fact.size or 0 for fact in facts.values())
        folder.mkdir(parents=True, exist_ok=True)
        paths = [folder / name for name in names]

        def report() -> None:
            progress(sum(path.stat().st_size for path in paths if path.exists()), total)

        for name, path in zip(names, paths, strict=True):
            _fetch(urls[name], path, facts[name].size or 0, facts[name].etag or "", report)
    except (HfHubHTTPError, HFValidationError) as error:
        raise SpeechError(
            "bad_speech_model",
            f"The hub did not give the speech model {repo}: {str(error).strip().splitlines()[0]}",
            "Set SAYSO_WHISPER_MODEL to tiny, base, small, a Whisper model on the hub, or a folder.",
        ) from error
    except (httpx2.HTTPError, OfflineModeIsEnabled) as error:
        raise _failed(repo, str(error) or type(error).__name__) from error


def _fetch(url: str, path: Path, size: int, etag: str, report: Callable[[], None]) -> None:
    path.touch()
    failures = 0
    while failures < _ATTEMPTS:
        report()  # Also the caller's chance to stop, if the line has gone dead.
        had = path.stat().st_size
        try:
            if had < size:
                _append(url, path, had, report)
        except httpx2.TransportError:
            failures += path.stat().st_size <= had  # A bad line that still makes headway gets there.
            continue
        if _is_whole(path, etag):
            return
        path.write_bytes(b"")
        failures += 2
    raise _failed(path.name, "it keeps arriving damaged or not at all")


def _append(url: str, path: Path, had: int, report: Callable[[], None]) -> None:
    headers = build_hf_headers() | {"Range": f"bytes={had}-", "Accept-Encoding": "identity"}
    with hub.get_session().stream("GET", url, headers=headers, follow_redirects=True, timeout=_TIMEOUT_S) as reply:
        reply.raise_for_status()
        with path.open("ab" if reply.status_code == httpx2.codes.PARTIAL_CONTENT else "wb") as file:
            for chunk in reply.iter_bytes():
                file.write(chunk)
                report()


def _is_whole(path: Path, etag: str) -> bool:
    """The hub's tag is the SHA-256 of a large file, and git's own hash of a small one."""
    digest = hashlib.sha256() if len(etag) == 64 else hashlib.sha1(b"blob %d\0" % path.stat().st_size)
    with path.open("rb") as file:
        return hashlib.file_digest(file, lambda: digest).hexdigest() == etag


def _failed(what: str, cause: str) -> SpeechError:
    return SpeechError(
        "model_download_failed",
        f"The speech model could not be downloaded ({what}): {cause}.",
        "Check the network, or HTTPS_PROXY, then run `sayso model fetch`. It resumes where it stopped.",
        retryable=True,
    )
