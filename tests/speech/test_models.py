"""Fetching models, through `sayso model fetch` and a loopback hub."""

import json
import os
import shutil
from pathlib import Path

import ml_dtypes
import pytest
from huggingface_hub import snapshot_download
from safetensors.numpy import load_file, save_file

from tests.program import free_port, sayso
from tests.servers.hub import HubServer

FILES = {"model.bin": os.urandom(3_000_000), "config.json": b"{}", "tokenizer.json": b"{}", "README.md": b"Unwanted"}


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.delenv("ORT_DISABLE_TELEMETRY", raising=False)
    return tmp_path / "cache"


@pytest.fixture
def hub(cache, monkeypatch):
    with HubServer(dict(FILES)) as server:
        monkeypatch.setenv("HF_ENDPOINT", server.url)
        monkeypatch.delenv("HF_TOKEN", raising=False)
        yield server


@pytest.fixture(scope="module")
def checkpoint():
    return Path(
        snapshot_download("openai/whisper-tiny", allow_patterns=["model.safetensors", "config.json", "tokenizer.json"])
    )


def fetch(name="test/model"):
    return sayso("model", "fetch", name, "--json")


def test_a_download_shows_its_size_and_happens_once(hub):
    run = fetch()
    assert run.events[0] | {"time": 0, "done": 0} == {
        "type": "progress", "stage": "download", "subject": "test/model", "done": 0, "total": 3_000_004, "time": 0
    }  # fmt: skip
    assert Path(run.events[-1]["folder"], "model.bin").read_bytes() == FILES["model.bin"]
    hub.starts.clear()
    assert (fetch().status, hub.starts) == (0, [])


def test_a_download_that_was_cut_off_resumes(hub):
    hub.budget = 1_000_000
    failed = fetch()
    assert (failed.status, failed.events[-1]["code"]) == (1, "model_download_failed")
    hub.budget, hub.starts = None, []
    assert Path(fetch().events[-1]["folder"], "model.bin").read_bytes() == FILES["model.bin"]
    assert hub.starts[0] == ("model.bin", 1_000_000)


def test_a_download_goes_through_a_proxy(hub, monkeypatch):
    monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{free_port()}")  # Nothing answers there.
    for name in ("http_proxy", "HTTP_PROXY"):
        monkeypatch.setenv(name, hub.url)
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)
    assert Path(fetch().events[-1]["folder"], "model.bin").read_bytes() == FILES["model.bin"]


def test_a_corrupt_download_is_made_again(hub):
    hub.corruptions = 1
    assert Path(fetch().events[-1]["folder"], "model.bin").read_bytes() == FILES["model.bin"]


def test_a_damaged_model_is_repaired(hub):
    weights = Path(fetch().events[-1]["folder"], "model.bin")
    weights.write_bytes(b"cut")
    fetch()
    assert weights.read_bytes() == FILES["model.bin"]


@pytest.mark.parametrize("name", ["smal", "./nowhere", "not a/valid name"])
def test_a_wrong_model_name_is_explained(hub, name):
    error = fetch(name).events[-1]
    assert error["code"] == "bad_speech_model"
    assert "SAYSO_WHISPER_MODEL" in error["remedy"]


def test_a_model_with_only_torch_weights_is_explained(hub):
    hub.files = {"config.json": b"{}", "pytorch_model.bin": b"x"}
    assert "safetensors" in fetch().events[-1]["message"]


def test_a_sharded_bfloat16_checkpoint_in_a_folder_is_converted(checkpoint, cache, tmp_path):
    folder = tmp_path / "my model"
    shutil.copytree(checkpoint, folder, ignore=shutil.ignore_patterns("*.safetensors"))
    weights = [
        (name, value.astype(ml_dtypes.bfloat16)) for name, value in load_file(checkpoint / "model.safetensors").items()
    ]
    for shard in (0, 1):
        save_file(dict(weights[shard::2]), folder / f"model-{shard}-of-2.safetensors")
    assert "shopping list" in sayso("transcribe", "sample", env={"SAYSO_WHISPER_MODEL": str(folder)}).out


def test_a_converted_folder_is_used_as_it_is(whisper, cache, tmp_path):
    folder = tmp_path / "converted"
    folder.mkdir()
    for name in ("model.bin", "config.json", "vocabulary.json", "tokenizer.json"):
        (folder / name).symlink_to(whisper / name)
    run = sayso("transcribe", "sample", "--json", env={"SAYSO_WHISPER_MODEL": str(folder)})
    assert "milk to my shopping list" in json.loads(run.out)["text"]
    assert not cache.exists()  # Nor has any library left an id there for its telemetry.
