"""A rule's inputs for a pretrained text model, or for the config's `news.encoder`."""

from pathlib import Path

from slantlab.io.hub import VECTOR_SUFFIXES, model_files, require_model
from slantlab.pipeline.rules import Run

FILE_SUFFIXES = (*VECTOR_SUFFIXES, ".csv", ".tsv", ".parquet")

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
    if (path := Path(name).expanduser()).is_file() or path.suffix.lower() in FILE_SUFFIXES:
        return {"file": run.existing(path, "news.encoder")}
    return text_model_inputs(run, name, "encoder")
