"""Sums up what made a study's tables, from the records of the jobs behind them."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from slantlab.io.writing import short_hash, write_json
from slantlab.pipeline.records import Environment, Record, file_digest, read_records


def record_study(
    inputs: list[Path], tables: list[Path], file: Path, folder: Path, config: dict[str, object]
) -> None:
    made = {str(table.relative_to(folder)): file_digest(table) for table in tables}
    jobs = _behind(made, read_records(folder))
    environments = [each.environment for each in jobs.values()]
    libraries = sorted({name for each in environments for name in each.versions})
    fingerprints = "".join(each.fingerprint for each in jobs.values())
    facts = {
        "finished": max(each.finished for each in environments if each.finished[0].isdigit()),
        "code": short_hash(fingerprints),
        "hardware": _all(each.hardware for each in environments),
        "config": config,
        "inputs": {str(path): file_digest(path) for path in inputs},
        "tables": {path.name: file_digest(path) for path in tables},
        "versions": {name: _versions(name, environments) for name in libraries},
        "jobs": {job: each.environment.versions for job, each in jobs.items()},
    }
    write_json(facts, file)


def _behind(files: Mapping[str, str], records: Mapping[str, Record]) -> dict[str, Record]:
    """The jobs that made these files with this content, and those before them, by name."""
    makers = {made: job for job, each in records.items() for made in each.outputs.items()}
    pending, found = list(files.items()), {}
    while pending:
        if (job := makers.get(pending.pop())) and job not in found:
            found[job] = records[job]
            pending += [read for files in records[job].inputs.values() for read in files.items()]
    return dict(sorted(found.items()))


def _versions(library: str, environments: list[Environment]) -> str:
    """Only jobs that use gensim name it, and those of 0.1.0 name nothing, not even Python."""
    could_use = (e for e in environments if library in e.versions or "python" not in e.versions)
    return _all(each.versions.get(library, "unknown") for each in could_use)


def _all(values: Iterable[str]) -> str:
    return " and ".join(sorted(set(values)))
