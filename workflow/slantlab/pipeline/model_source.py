"""A rule's inputs for a pretrained text model, or for the config's `news.encoder`."""

from pathlib import Path

from slantlab.io.hub import model_files, require_model
from slantlab.io.signatures import names_a_file
from slantlab.pipeline.rules import Run

Inputs = dict[str, str | list[str]]


def text_model_inputs(run: Run, name: str, role: str) -> Inputs:
    """Its folder's files, or the note that `fetch_model` writes for that `role`."""
    if (folder := Path(name).expanduser()).is_dir():
        return {"model_files": [str(file) for file in model_files(require_model(folder))]}
    run.hub_models[role] = name
    run.downloads[role] = f"{run.folder}/downloads/{role}.json"
    return {"fetched": run.downloads[role]}


def encoder_inputs(run: Run, name: str, generated: str) -> Inputs:
    if name == "synthetic":
        return {"file": generated}
    if names_a_file(name):
        return {"file": run.existing(name, "news.encoder")}
    return text_model_inputs(run, name, "encoder")
