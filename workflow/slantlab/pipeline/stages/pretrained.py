"""Downloads a text model in a job of its own, and tells later jobs where it is."""

import json
from pathlib import Path

from slantlab.io.hub import find_model
from slantlab.io.writing import write_json


def fetch_model(fetched: Path, name: str) -> None:
    write_json({"name": name, "revision": find_model(name).revision}, fetched)


def fetched_model(fetched: Path | None, files: list[Path] | None) -> tuple[str, str | None]:
    """The name and revision of a model from the hub, or else the folder of its `files`."""
    if fetched:
        name, revision = json.loads(fetched.read_bytes()).values()
        return name, revision
    assert files
    return str(files[0].parent.resolve()), None
