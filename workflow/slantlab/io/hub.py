"""Finds a pretrained model: in a folder, in Hugging Face's cache, or on its hub."""

import hashlib
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from slantlab.errors import InputError
from slantlab.io.signatures import require_no_pointer
from slantlab.io.writing import checksum

# Settings, vocabularies and safetensors: never a pickle, and never code.
FILES = ["*.json", "*.txt", "*.model", "*.safetensors"]


class Pretrained(NamedTuple):
    """`revision` is the hub's commit, or a hash of a folder's files."""

    name: str
    folder: Path
    revision: str


def model_files(folder: Path) -> list[Path]:
    return sorted(file for pattern in FILES for file in folder.glob(pattern))


def find_model(name: str, revision: str | None = None) -> Pretrained:
    """A model that is in the cache is used as it is, so that scores stay the same."""
    if (folder := Path(name).expanduser()).is_dir():
        content = "".join(map(checksum, model_files(require_model(folder)))).encode()
        return Pretrained(name, folder, hashlib.sha256(content).hexdigest()[:40])
    folder = require_model(_snapshot(name, revision))
    return Pretrained(name, folder, folder.name)


def require_model(folder: Path) -> Path:
    if not _is_whole(folder):
        raise InputError(
            f"{folder}: a model needs a config.json and weights as .safetensors. Other weights are "
            "pickles, which can run code; `save_pretrained` converts a model that you trust"
        )
    for file in model_files(folder):
        require_no_pointer(file)
    return folder


def _is_whole(folder: Path) -> bool:
    return (folder / "config.json").exists() and any(folder.glob("*.safetensors"))


def _snapshot(name: str, revision: str | None) -> Path:
    from huggingface_hub import snapshot_download  # slow to import

    def snapshot(offline: bool) -> Path:
        folder = snapshot_download(
            name,
            revision=revision,
            local_files_only=offline,
            allow_patterns=FILES,
            ignore_patterns="*/*",
        )
        return Path(folder)

    with suppress(OSError, ValueError):
        if _is_whole(folder := snapshot(offline=True)):
            return folder
    try:
        return snapshot(offline=False)
    except Exception as error:  # its HTTP client's errors have no base class in common
        raise InputError(
            f"the model {name} is neither a folder nor in Hugging Face's cache, and cannot be "
            f"downloaded ({type(error).__name__}). Check its name. Or run `hf download {name}` on "
            "a machine with internet, and copy ~/.cache/huggingface here or point HF_HOME to it"
        ) from None
