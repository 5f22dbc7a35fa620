"""Runs Snakemake in this process, with its output going to the run's log."""

import os
import re
import shutil
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from typing import IO

import snakemake.cli
from rich.console import Console

from slantlab.pipeline.arguments import snakemake_arguments
from slantlab.pipeline.display import Display, duration, logged
from slantlab.pipeline.supervisor import Supervisor

PROFILE_NOTE = re.compile("^Using workflow specific profile .*\n", re.MULTILINE)
SHOWN_FAILURES = 3
STOPPED = "Error: stopped from outside: interrupted, or out of memory or time. A new run resumes"


class Launch:
    """Until jobs start, Snakemake's messages are held back, and shown only if none does start.

    So flags that only ask something, such as -n or --dag, answer as usual. `hidden` are the
    streams that are held back: 1 is standard output, and 2 is standard error.
    """

    def __init__(self, arguments: Sequence[str], hidden: Sequence[int]) -> None:
        self.arguments, self.hidden = snakemake_arguments(arguments), hidden
        self.originals = {stream: os.dup(stream) for stream in (1, 2)}
        terminal = os.fdopen(self.originals[2], "w", errors="replace", closefd=False)
        self.console = Console(
            file=terminal, markup=False, highlight=False, emoji=False, soft_wrap=True
        )
        self.held: IO[bytes] = tempfile.TemporaryFile()  # noqa: SIM115
        self.supervisor: Supervisor | None = None
        self.display: Display | None = None

    def run(self) -> int:
        """Returns the exit status. A fault in the config ends the process with its message."""
        Supervisor.watchers[:] = [self._on_start]
        sys.argv, began = ["snakemake", *self.arguments], time.time()
        for stream in self.hidden:
            os.dup2(self.held.fileno(), stream)
        try:
            snakemake.cli.main(self.arguments)
        except SystemExit as end:
            if isinstance(end.code, str):
                raise
            status = end.code or 0
        finally:
            self._restore()
        if self.supervisor and status:
            self._show_failures(self.supervisor)
        elif self.supervisor:
            count, taken = len(self.supervisor.calls), duration(time.time() - began)
            self.console.print(f"{count} job{'s' * (count != 1)} done in {taken}")
            self.console.print(self.supervisor.whereabouts)
        return status

    def messages(self) -> str:
        """What was held back."""
        self.held.seek(0)
        return self.held.read().decode(errors="replace")

    def _on_start(self, supervisor: Supervisor) -> None:
        self.supervisor = supervisor
        if not self.hidden:
            return
        (path := _log(supervisor)).parent.mkdir(parents=True, exist_ok=True)
        with path.open("wb") as log:
            self.held.seek(0)
            shutil.copyfileobj(self.held, log)
            log.flush()
            for stream in self.originals:
                os.dup2(log.fileno(), stream)
        count = len(supervisor.calls)
        self.console.print(f"Running {count} job{'s' * (count != 1)}; the detail is in {path}")
        self.display = Display(supervisor, self.console)

    def _restore(self) -> None:
        if self.display:
            self.display.stop()
        sys.stdout.flush()
        for stream, original in self.originals.items():
            os.dup2(original, stream)

    def _show_failures(self, supervisor: Supervisor) -> None:
        failed = [
            call
            for job, call in supervisor.calls.items()
            if job in supervisor.workflow.scheduler.failed
        ]
        for call in failed[:SHOWN_FAILURES]:
            more = f" ({len(failed)} jobs did)" * (len(failed) > SHOWN_FAILURES)
            self.console.print(f"{call.job} failed{more}")
            self.console.print([STOPPED, *logged(call, "Error: ")][-1])
            self.console.print(f"Log: {call.beside_log('.log')}")
        if not failed and self.hidden:  # as when a cluster refuses the jobs
            lines = _log(supervisor).read_text("utf-8", "replace").splitlines()
            self.console.print("\n".join([*lines[-10:], f"Log: {_log(supervisor)}"]))


def _log(supervisor: Supervisor) -> Path:
    return supervisor.folder / "logs/run.log"


def run_workflow(arguments: Sequence[str], verbose: bool) -> int:
    launch = Launch(arguments, hidden=[] if verbose else [2])
    status = launch.run()
    if not launch.supervisor and not verbose:
        if "Nothing to be done" in launch.messages() and Supervisor.latest:
            launch.console.print(f"Nothing to be done. {Supervisor.latest.whereabouts}")
        else:
            launch.console.print(PROFILE_NOTE.sub("", launch.messages()), end="")
    return status
