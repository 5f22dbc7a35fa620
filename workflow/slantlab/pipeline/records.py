"""What a job is asked to do, and the record of what it did, which is kept with its results."""

import hashlib
import json
import os
import platform
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

from slantlab import __version__
from slantlab.io.writing import checksum, visible_files, write_json
from slantlab.pipeline.fingerprint import Code

DIGESTS = Path(".snakemake/slantlab-digests")
LIBRARIES = (
    *("jieba", "matplotlib", "numpy", "pandas", "pyarrow", "safetensors"),
    *("scikit-learn", "scipy", "statsmodels", "torch", "transformers", "vadersentiment"),
)

Files = dict[str, str | list[str]]
Digests = dict[str, str]


def file_digest(path: Path) -> str:
    """The checksum of a file or folder, remembered for as long as that is not written to."""
    stats = {str(file): file.stat() for file in visible_files(path)}
    state = {
        n: [s.st_dev, s.st_ino, s.st_size, s.st_mtime_ns, s.st_ctime_ns] for n, s in stats.items()
    }
    note = DIGESTS / hashlib.sha256(json.dumps(state).encode()).hexdigest()
    with suppress(FileNotFoundError):
        if digest := note.read_text():  # empty while another job writes it
            return digest
    DIGESTS.mkdir(parents=True, exist_ok=True)
    note.write_text(digest := checksum(path))
    return digest


@dataclass(frozen=True)
class Environment:
    """Where and with what a result was made. A change in this reruns nothing."""

    finished: str
    hardware: str
    versions: dict[str, str]

    @classmethod
    def here(cls) -> Environment:
        versions = {"python": platform.python_version(), "slantlab": __version__}
        for name in LIBRARIES:
            with suppress(PackageNotFoundError):
                versions[name] = version(name)
        cpuinfo = Path("/proc/cpuinfo")
        named = cpuinfo.exists() and re.search(r"model name\s*: (.*)", cpuinfo.read_text())
        memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
        hardware = (
            f"{named[1] if named else platform.machine()}, {os.cpu_count()} cores, "
            f"{memory / 2**30:.0f} GiB, {platform.system()} {platform.release()}"
        )
        return cls(f"{datetime.now(UTC):%Y-%m-%d %H:%M} UTC", hardware, versions)


@dataclass(frozen=True)
class Call:
    """A stage's function with its arguments. `job` is its name, such as `train/nrms/0`.

    An input named in `counts_as` counts by the value given there, and not by its file's content.
    """

    folder: str
    job: str
    stage: str
    code: Code
    fingerprint: str
    inputs: Files
    outputs: Files
    settings: dict[str, object]
    counts_as: dict[str, object]

    @classmethod
    def of(cls, text: str, log: str) -> Call:
        """From a rule's `call` and its log, after which the job is named."""
        fields = json.loads(text)
        job = log.removeprefix(f"{fields['folder']}/logs/").removesuffix(".log")
        targets, trains = fields.pop("code")
        return cls(job=job, code=Code(tuple(targets), trains), **fields)

    @property
    def record_path(self) -> Path:
        return Path(self.folder, "records", f"{self.job}.json")

    def beside_log(self, suffix: str) -> Path:
        return Path(self.folder, "logs", f"{self.job}{suffix}")

    @property
    def digest(self) -> str:
        return hashlib.sha256(repr(self).encode()).hexdigest()

    def mark(self, suffix: str) -> None:
        """Leaves a file beside the log that holds for this very call, and for no changed one."""
        write_json(self.digest, self.beside_log(suffix))

    def marked(self, suffix: str) -> bool | None:
        """None if there is no such file, and False if another call left it."""
        path = self.beside_log(suffix)
        return json.loads(path.read_bytes()) == self.digest if path.exists() else None

    def relative(self, text: str) -> str:
        """Without the run's folder, so that a record holds wherever the folder is moved."""
        return text.removeprefix(f"{self.folder}/")

    @property
    def recorded_settings(self) -> dict[str, object]:
        named = {n: self.relative(v) if isinstance(v, str) else v for n, v in self.settings.items()}
        return named | self.counts_as

    def input_digests(self, digest: Callable[[Path], str]) -> dict[str, Digests]:
        names = self.inputs.keys() - self.counts_as.keys()
        return {name: self._digests(self.inputs[name], digest) for name in sorted(names)}

    def output_digests(self, digest: Callable[[Path], str]) -> Digests:
        parts = (self._digests(paths, digest) for paths in self.outputs.values())
        return {path: each for part in parts for path, each in part.items()}

    def _digests(self, paths: str | list[str], digest: Callable[[Path], str]) -> Digests:
        listed = [paths] if isinstance(paths, str) else paths
        return {self.relative(path): digest(Path(path)) for path in listed}


@dataclass(frozen=True)
class Record:
    """What made a job's outputs. Paths inside the run's folder are relative to it."""

    stage: str
    fingerprint: str
    settings: dict[str, object]
    inputs: dict[str, Digests]
    outputs: Digests
    environment: Environment

    def write(self, path: Path) -> None:
        write_json(asdict(self), path)

    @classmethod
    def read(cls, path: Path) -> Record | None:
        """None if it is missing or damaged, so that its job runs again."""
        try:
            fields = json.loads(path.read_bytes())
            return cls(**fields | {"environment": Environment(**fields["environment"])})
        except FileNotFoundError, ValueError, TypeError, KeyError:
            return None


def read_records(folder: Path) -> Mapping[str, Record]:
    """All of a run's, by job."""

    def found() -> Iterator[tuple[str, Record]]:
        for path in sorted((folder / "records").rglob("*.json")):
            if record := Record.read(path):
                yield str(path.relative_to(folder / "records").with_suffix("")), record

    return dict(found())
