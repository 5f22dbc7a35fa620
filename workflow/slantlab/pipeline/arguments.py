"""Turns the arguments of `slantlab run` into arguments for Snakemake that mean what they say."""

from collections.abc import Sequence
from pathlib import Path

from slantlab.errors import InputError
from slantlab.io.locations import WORKFLOW
from slantlab.io.yaml_files import read_yaml

CONFIG_FILE_FLAGS, CONFIG_FLAGS = ("--configfile", "--configfiles"), ("--config", "-C")


def snakemake_arguments(arguments: Sequence[str]) -> list[str]:
    """Snakemake drops all but the last --configfile or --config, and takes a target after either
    for one of its values. So gather their values, and put the targets first."""
    targets: list[str] = []
    files: list[str] = []
    values: list[str] = []
    rest: list[str] = []
    flag, first = None, False
    for argument in _split_joined(arguments):
        if argument.startswith("-"):
            flag, first = argument, True
            if flag not in CONFIG_FILE_FLAGS + CONFIG_FLAGS:
                rest.append(argument)
            continue
        if flag in CONFIG_FILE_FLAGS:
            is_file = first or argument.endswith((".yaml", ".yml", ".json"))
            (files if is_file else targets).append(argument)
        elif flag in CONFIG_FLAGS:
            (values if first or "=" in argument else targets).append(argument)
        elif flag in ("--profile", "--workflow-profile") and first and argument == "slurm":
            rest.append(argument if Path(argument).exists() else str(WORKFLOW / "profiles/slurm"))
        else:
            (rest if flag else targets).append(argument)
        first = False
    if flag in CONFIG_FILE_FLAGS + CONFIG_FLAGS and first:
        raise InputError(f"{flag} needs a value")
    command = [*targets, "--snakefile", str(WORKFLOW / "Snakefile")]
    command += ["--configfile", *map(_config_file, files)] if files else []
    return command + (["--config", *values] if values else []) + rest


def _split_joined(arguments: Sequence[str]) -> list[str]:
    joined = tuple(f"{flag}=" for flag in (*CONFIG_FILE_FLAGS, *CONFIG_FLAGS, "--profile"))
    return [part for a in arguments for part in (a.split("=", 1) if a.startswith(joined) else [a])]


def _config_file(name: str) -> str:
    """The user's file or, outside a checkout, the bundled one of that name (config/paper.yaml)."""
    path = Path(name)
    if not path.exists() and path.parent.name == "config" and (WORKFLOW / path).exists():
        path = WORKFLOW / path
    if not isinstance(read_yaml(path), dict):
        raise InputError(f"{path}: a config holds `key: value` lines")
    return str(path)
