"""Finds the stored trainings that a config no longer uses. Nothing else ever deletes one."""

import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path

from slantlab.errors import InputError
from slantlab.pipeline.freshness import call_of
from slantlab.pipeline.launch import Launch
from slantlab.pipeline.records import read_records
from slantlab.pipeline.store import NOTE, current_copies, read_note, read_ticket
from slantlab.pipeline.supervisor import TRAININGS, Supervisor

TICKETS = ("news/tickets/*/*.json", "embeddings/tickets/*.json")


def find_unused(arguments: Sequence[str]) -> tuple[Path, list[Path]]:
    """The run's folder, and the unused ones in it. This plans a run, but runs nothing."""
    launch = Launch(["all", *arguments, "--dry-run"], hidden=[1, 2])
    if launch.run():
        raise InputError(launch.messages())
    supervisor = Supervisor.latest
    assert supervisor
    assert supervisor.freshness
    folder, store = supervisor.folder, supervisor.folder / "store"
    if any(f"{folder}/" in lock.read_text() for lock in Path(".snakemake/locks").glob("*")):
        raise InputError(
            f"a run of {folder}/ is under way. If it was killed, add --unlock to its command once"
        )
    entries, used = sorted(store.glob("*")), set()
    for job, is_current in supervisor.freshness.current.items():
        used |= {Path(file).parent for file in job.output}
        if job.name in TRAININGS and (call := call_of(job)):
            ticket = Path(job.output.ticket)
            if is_current and ticket.exists():
                used.add(store / read_ticket(ticket))
            else:  # which data it will train on is not known yet, so keep all that may fit
                used.update(_with_settings(entries, call.settings))
    written = {folder / path for record in read_records(folder).values() for path in record.outputs}
    trainings = [*entries, *(copy for copy in current_copies(folder) if copy / NOTE in written)]
    return folder, [path for path in trainings if path not in used and _is_ours(path)]


def _with_settings(entries: list[Path], settings: dict[str, object]) -> Iterator[Path]:
    for entry in entries:
        if (entry / NOTE).exists():
            note = read_note(entry)
            if all(note.get(key) == settings.get(key) for key in ("recipe", "skip_gram", "seed")):
                yield entry
        elif entry.name.endswith(f".{settings['name']}.unfinished"):
            yield entry


def _is_ours(path: Path) -> bool:
    return (path / NOTE).exists() or path.suffix == ".unfinished" or path.name == "0.1.0"


def describe(path: Path) -> str:
    megabytes = sum(file.stat().st_size for file in path.rglob("*") if file.is_file()) / 1e6
    when = read_note(path)["environment"]["finished"] if (path / NOTE).exists() else ""
    return f"{path}  {megabytes:,.1f} MB  {when}".rstrip()


def delete(folder: Path, unused: list[Path]) -> None:
    """Files that someone has put beside a training stay."""
    for path in unused:
        if not (path / NOTE).exists():
            shutil.rmtree(path)
            continue
        for name in [*read_note(path)["files"], NOTE]:
            (path / name).unlink(missing_ok=True)
        for emptied in (path, path.parent):
            if not any(emptied.iterdir()):
                emptied.rmdir()
    for ticket in (path for pattern in TICKETS for path in folder.glob(pattern)):
        if not (folder / "store" / read_ticket(ticket) / NOTE).exists():
            ticket.unlink()
