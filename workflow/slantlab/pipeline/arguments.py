"""Turns the arguments of `slantlab run` into arguments for Snakemake that mean what they say."""

from collections.abc import Sequence
from pathlib import Path

from slantlab.errors import InputError
from slantlab.io.locations import WORKFLOW
from slantlab.io.yaml_files import read_yaml

# The flags that take several values, under each of their spellings.
GATHERED = {
    **dict.fromkeys(["--configfile", "--configfiles"], "--configfile"),
    **dict.fromkeys(["--config", "-C"], "--config"),
    **dict.fromkeys(["--resources", "--res"], "--resources"),
    **dict.fromkeys(["--default-resources", "--default-res"], "--default-resources"),
    **{flag: flag for flag in ("--set-resources", "--set-threads")},
}


def snakemake_arguments(arguments: Sequence[str]) -> list[str]:
    """Snakemake drops all but the last of each such flag, and takes a target after one for one of
    its values. So gather their values, and put the targets first."""
    targets: list[str] = []
    rest: list[str] = []
    gathered: dict[str, list[str]] = {}
    flag, first = "", False
    for argument in _split_joined(arguments):
        if argument.startswith("-"):
            flag, first = GATHERED.get(argument, argument), True
            if flag in GATHERED:
                gathered.setdefault(flag, [])
            else:
                rest.append(argument)
            continue
        if flag == "--configfile" and (first or argument.endswith((".yaml", ".yml", ".json"))):
            gathered[flag].append(_config_file(argument))
        elif flag in GATHERED:
            is_value = flag != "--configfile" and (first or "=" in argument)
            (gathered[flag] if is_value else targets).append(argument)
        elif flag in ("--profile", "--workflow-profile") and first and argument == "slurm":
            rest.append(argument if Path(argument).exists() else str(WORKFLOW / "profiles/slurm"))
        else:
            (rest if flag else targets).append(argument)
        first = False
    if flag in ("--configfile", "--config") and first:
        raise InputError(f"{flag} needs a value")
    merged = [part for flag, values in gathered.items() for part in (flag, *values)]
    return [*targets, "--snakefile", str(WORKFLOW / "Snakefile"), *merged, *rest]


def _split_joined(arguments: Sequence[str]) -> list[str]:
    joined = tuple(f"{flag}=" for flag in (*GATHERED, "--profile"))
    return [part for a in arguments for part in (a.split("=", 1) if a.startswith(joined) else [a])]


def _config_file(name: str) -> str:
    """The user's file or, outside a checkout, the bundled one of that name (config/paper.yaml)."""
    path = Path(name)
    if not path.exists() and path.parent.name == "config" and (WORKFLOW / path).exists():
        path = WORKFLOW / path
    if not isinstance(read_yaml(path), dict):
        raise InputError(f"{path}: a config holds `key: value` lines")
    return str(path)
