"""What every workflow rule is made of: its files, its call into the package, its resources."""

import math
import re
import shlex
import sys
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

from pydantic_core import to_json
from snakemake.iocontainers import Namedlist, Wildcards
from snakemake.resources import Resource

from slantlab.errors import InputError
from slantlab.io.locations import PACKAGE
from slantlab.io.writing import visible_files
from slantlab.pipeline.config import Config
from slantlab.pipeline.fingerprint import Code, fingerprint
from slantlab.pipeline.records import Files

Need = tuple[float, float]


def for_job(value: Any, wildcards: Wildcards) -> Any:
    return value(wildcards) if callable(value) else value


class Run:
    """`partition` is the user's default one on a cluster, as Snakemake holds it."""

    def __init__(
        self, config: Config, conda: bool = False, partition: Resource | None = None
    ) -> None:
        self.config, self.folder, self.partition = config, f"results/{config.run}", partition
        self.device = "cuda" if config.gpu else "cpu" if config.cpu_only else ""
        python = "python" if conda else sys.executable
        variables = ["env", f"SLANTLAB_DEVICE={self.device}"] if self.device else []
        self.job_command = shlex.join([*variables, python, "-P", str(PACKAGE / "pipeline/job.py")])
        self.downloads: dict[str, str] = {}
        self.contents: dict[str, str] = {}  # what each download is read as
        self.hub_models: dict[str, str] = {}  # by their role in the run

    def locate(self, name: str, key: str, folder: Path = Path(), content: str = "") -> str:
        """The file behind a config value: a download's name, or a path that must exist."""
        if download := self.config.downloads.get(name):
            if download.path:
                self.existing(download.path, f"downloads.{name}.path")
            self.downloads[name] = f"{self.folder}/downloads/{name}/{download.file_name}"
            self.contents[name] = content
            return self.downloads[name]
        return self.existing(folder / Path(name).expanduser(), key)

    @staticmethod
    def existing(name: str | Path, key: str) -> str:
        if not (path := Path(name).expanduser()).is_file():
            raise InputError(f"config: {key}: there is no file {path}")
        return str(path)

    def local_copy(self, wildcards: Wildcards) -> dict[str, str]:
        path = self.config.downloads[wildcards.name].path
        return {"local_copy": str(Path(path).expanduser())} if path else {}

    def tables(self, *names: str) -> dict[str, str]:
        return {name: f"{self.folder}/tables/{name}.csv" for name in names}

    def figures(self, names: Iterable[str]) -> dict[str, list[str]]:
        stems = {name: f"{self.folder}/figures/{name}" for name in names}
        return {name: [f"{stem}.png", f"{stem}.pdf"] for name, stem in stems.items()}

    def stage(
        self,
        function: str,
        /,
        trains_with: Code | Callable[[Wildcards], Code] | None = None,
        looks_up: list[str] | Callable[[Wildcards], list[str]] | None = None,
        counts_as: Mapping[str, object] = {},
        **settings: object,
    ) -> Callable[..., str]:
        """A rule's `call`: a function in `pipeline/stages/`, with the rule's files and `settings`.

        A setting may be a function of the wildcards. The job reruns when a setting, the content of
        an input, or the code that the function imports changes. An input named `after` only makes
        the job wait.

        Args:
            trains_with: For a training, the code that counts instead. The function gets its
                fingerprint as `code`.
            looks_up: Further code that counts, since the function imports it by name.
            counts_as: As `{input: value}`. The job reruns when that value changes, and not when
                the file does. So a rule that reads only the target words of a word list can ignore
                edits to its attribute words.
        """
        target = f"slantlab.pipeline.stages.{function}"

        def call(wildcards: Wildcards, input: Namedlist, output: Namedlist) -> str:
            values = {name: for_job(value, wildcards) for name, value in settings.items()}
            if code := for_job(trains_with, wildcards):
                values["code"] = fingerprint(code)
            else:
                code = Code((target, *(for_job(looks_up, wildcards) or [])))
            fields = {
                "folder": self.folder,
                "stage": target,
                "code": code,
                "fingerprint": fingerprint(code),
                "inputs": _named(input),
                "outputs": _named(output),
                "settings": values,
                "counts_as": {name: v for name, v in counts_as.items() if name in _named(input)},
            }
            return to_json(fields).decode()

        return call

    def needs(
        self,
        mem_mb: Need | Callable[[Wildcards], Need] = (1000, 0),
        minutes: Need = (10, 0),
        gpu: bool | Callable[[Wildcards], bool] = False,
    ) -> dict[str, Callable[..., object]]:
        """A rule's resources: each a (base, rate for each MB of input), times the attempt."""

        def scaled(need: Need | Callable[[Wildcards], Need]) -> Callable[..., int]:
            def amount(wildcards: Wildcards, input: Namedlist, attempt: int) -> int:
                base, rate = for_job(need, wildcards)
                # Snakemake counts nothing for the files in a folder.
                size = input.size_mb + _megabytes(file for file in input if Path(file).is_dir())
                return math.ceil((base + rate * size) * attempt)

            return amount

        def partition(
            wildcards: Wildcards,
            input: Namedlist,
            attempt: int,
            threads: int,
            rulename: str,
            async_run: object,
        ) -> object:
            if for_job(gpu, wildcards):
                return self.config.gpu_partition
            usual = self.partition and self.partition.evaluate(
                wildcards,
                input=input,
                attempt=attempt,
                threads=threads,
                rulename=rulename,
                async_run=async_run,
            )
            return usual and usual.value

        resources: dict[str, Callable[..., object]] = {
            "mem_mb": scaled(mem_mb),
            "runtime": scaled(minutes),
        }
        if gpu:
            resources["may_use_gpu"] = lambda wildcards: int(for_job(gpu, wildcards))
        if gpu and self.config.gpu:
            resources["gpu"] = resources["may_use_gpu"]
        if gpu and self.config.gpu_partition:
            resources["slurm_partition"] = partition
        return resources


def _megabytes(paths: Iterable[str]) -> float:
    files = (file for path in paths for file in visible_files(Path(path)) if file.exists())
    return sum(file.stat().st_size for file in files) / 2**20


def _named(files: Namedlist) -> Files:
    named = ((name, paths) for name, paths in files.items() if name != "after")
    return {name: str(p) if isinstance(p, str) else [*map(str, p)] for name, p in named}


def for_each(pattern: str, names: str, rows: Iterable[Iterable[object]]) -> list[str]:
    """The pattern's file for each row, whose values are those of the wildcards that are named."""
    return [pattern.format_map(dict(zip(names.split(), row, strict=True))) for row in rows]


def one_of(names: Iterable[object]) -> str:
    """A wildcard constraint. No name holds a slash, so with none it matches nothing."""
    return "|".join(re.escape(str(name)) for name in names) or "/"


def threads_by_size(mb_per_thread: float, most: int | Callable[[], int]) -> Callable[..., int]:
    """Small jobs take one thread each and run side by side, which is faster in total."""

    def threads(wildcards: Wildcards, input: Namedlist) -> int:
        limit = most() if callable(most) else most
        return max(1, min(limit, int(_megabytes(input) / mb_per_thread)))

    return threads
