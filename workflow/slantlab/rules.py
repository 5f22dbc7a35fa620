"""What every workflow rule is made of: its files, its call into the package, its resources."""

import json
import math
import re
import shlex
import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

from slantlab.config import Config
from slantlab.errors import InputError
from slantlab.fingerprint import code_fingerprint, file_digest
from slantlab.locations import PACKAGE


def for_job(value: Any, wildcards: Any) -> Any:
    return value(wildcards) if callable(value) else value


class Run:
    def __init__(self, config: Config, conda: bool = False) -> None:
        self.config, self.folder = config, f"results/{config.run}"
        self.python = "python" if conda else sys.executable
        self.downloads: dict[str, str] = {}

    def locate(self, name: str, key: str, folder: Path = Path()) -> str:
        """The file behind a config value: a download's name, or a path that must exist."""
        if download := self.config.downloads.get(name):
            origin = (
                self.existing(download.path, f"downloads.{name}.path")
                if download.path
                else unquote(urlsplit(download.url or "").path)
            )
            self.downloads[name] = f"{self.folder}/downloads/{name}/{Path(origin).name or name}"
            return self.downloads[name]
        return self.existing(folder / Path(name).expanduser(), key)

    @staticmethod
    def existing(name: str | Path, key: str) -> str:
        if not (path := Path(name).expanduser()).is_file():
            raise InputError(f"config: {key}: there is no file {path}")
        return str(path)

    def tables(self, names: Iterable[str]) -> list[str]:
        return [f"{self.folder}/tables/{name}.csv" for name in names]

    def figures(self, names: Iterable[str]) -> list[str]:
        return [f"{self.folder}/figures/{name}.{form}" for name in names for form in ("png", "pdf")]

    def is_made(self, path: str) -> bool:
        """Whether a rule of this run writes the file."""
        made = ("synthetic", "downloads", "news")
        return path.startswith(tuple(f"{self.folder}/{folder}/" for folder in made))

    def digests(self, files: Any) -> list[str]:
        """Of the user's files in a path, or in a nested list or dict of paths."""
        if isinstance(files, str):
            return [] if self.is_made(files) else [file_digest(Path(files))]
        return [
            d
            for f in (files.values() if isinstance(files, dict) else files)
            for d in self.digests(f)
        ]

    def stage(
        self, name: str, settings: Any = None, reads: Any = (), imports: Any = (), uses: Any = None
    ) -> dict[str, Any]:
        """A rule's params, to call the function `name` on its named files and its `settings`.

        Each argument after the first may be a function of the wildcards. `reads` are the user's
        files, hashed because Snakemake misses a change that leaves a file's date in the past.
        `imports` are modules that the stage looks up by name. `uses` is the part that matters of
        a file that the rule marks as `ancient`.
        """
        target = f"slantlab.{name}"

        def command(wildcards: Any, input: Any, output: Any) -> str:
            files = {key: paths for group in (input, output) for key, paths in group.items()}
            call = {
                "stage": target,
                "files": {k: p if isinstance(p, str) else list(p) for k, p in files.items()},
                "settings": for_job(settings, wildcards) or {},
            }
            return shlex.join([self.python, "-P", str(PACKAGE / "job.py"), json.dumps(call)])

        # Snakemake reruns a job when one of the first three changes, and ignores `command`.
        return {
            "code": lambda wildcards: code_fingerprint(target, *for_job(imports, wildcards)),
            "settings": lambda wildcards: json.dumps(for_job(settings, wildcards), sort_keys=True),
            "data": lambda wildcards: json.dumps([self.digests(for_job(reads, wildcards)), uses]),
            "command": command,
        }

    def needs(
        self, mem_mb: Any = (1000, 0), minutes: Any = (10, 0), gpu: Any = False
    ) -> dict[str, Any]:
        """A rule's resources: each a (base, rate for each MB of input), times the attempt.

        Each argument may be a function of the wildcards.
        """

        def scaled(need: Any) -> Callable[..., int]:
            def amount(wildcards: Any, input: Any, attempt: int) -> int:
                base, rate = for_job(need, wildcards)
                return math.ceil((base + rate * input.size_mb) * attempt)

            return amount

        resources = {"mem_mb": scaled(mem_mb), "runtime": scaled(minutes)}
        if gpu and self.config.gpu:
            resources["gpu"] = lambda wildcards: int(for_job(gpu, wildcards))
        return resources

    def recorded(self, study: str) -> dict[str, Any]:
        return self.config.model_dump(
            mode="json", include={"run", "gpu", study}, exclude_unset=True
        )

    def whereabouts(self, with_report: bool) -> str:
        first = f"; open {self.folder}/report.html first" if with_report else ""
        return f"Results are in {self.folder}/{first}"

    def download(self, wildcards: Any) -> dict[str, Any]:
        return {"name": wildcards.name, "entry": self.config.downloads[wildcards.name].origin}

    def local_copy(self, wildcards: Any) -> list[str]:
        path = self.config.downloads[wildcards.name].path
        return [str(Path(path).expanduser())] if path else []


def one_of(names: Iterable[str]) -> str:
    """A wildcard constraint. No name holds a slash, so with none it matches nothing."""
    return "|".join(map(re.escape, names)) or "/"


def threads_by_size(mb_per_thread: float, most: int = 8) -> Callable[..., int]:
    """Small jobs take one thread each and run side by side, which is faster in total."""

    def threads(wildcards: Any, input: Any) -> int:
        size = sum(Path(file).stat().st_size for file in input if Path(file).exists())
        return max(1, min(most, int(size / 2**20 / mb_per_thread)))

    return threads
