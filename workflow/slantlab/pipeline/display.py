"""Shows a run's progress: live on a terminal, and as a few lines anywhere else."""

import json
import threading
import time
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from rich.console import Console, Group
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.text import Text

from slantlab.pipeline.records import Call
from slantlab.pipeline.supervisor import TRAININGS, Supervisor

SHOWN_JOBS, SHORT_JOB_SECONDS = 8, 3
# Off a terminal, a line marks each tenth of the jobs, but none follows another within seconds.
# Through long jobs, one comes whenever the time so far has grown by a quarter.
LINES, SOONEST, LATEST = 10, 5, 30


class JobState(NamedTuple):
    rule: str
    seconds: float = 0
    fraction: float = 0  # of it that is done


def time_left(jobs: Sequence[JobState], elapsed: float) -> str:
    """A job is taken to last as long as those of its rule have so far, on average."""
    seen = defaultdict(list)
    for job in jobs:
        if job.fraction > 0.02:
            seen[job.rule].append(job)
    lasts = {
        rule: sum(job.seconds for job in some) / sum(job.fraction for job in some)
        for rule, some in seen.items()
    }
    unseen = [job for job in jobs if job.rule not in lasts]
    if not lasts or any(job.rule in TRAININGS for job in unseen):
        return "estimating the time left"
    # Of a rule that has not run yet, nothing is known but that its jobs take some time.
    shortest = min(*lasts.values(), SHORT_JOB_SECONDS)
    work = sum(lasts.get(job.rule, shortest) * (1 - job.fraction) for job in jobs)
    side_by_side = max(1, sum(job.seconds for job in jobs) / elapsed)
    is_guess = len(unseen) > sum(job.fraction < 1 for job in jobs) / 2
    return f"{'at least' if is_guess else 'about'} {duration(work / side_by_side)} left"


def duration(seconds: float) -> str:
    if seconds < 180:
        return f"{max(1, seconds):.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"


class Display:
    """Watches the jobs from a thread of its own, until it is stopped."""

    def __init__(self, supervisor: Supervisor, console: Console) -> None:
        self.workflow, self.calls, self.console = supervisor.workflow, supervisor.calls, console
        self.began = self.last_line = time.time()
        self.done: dict[str, JobState] = {}
        self.warned: set[str] = set()
        self.lines = 0
        self.live = Live(console=console, auto_refresh=False, transient=True)
        self.stopped = threading.Event()
        self.thread = threading.Thread(target=self._watch, daemon=True)
        self.thread.start()

    def stop(self) -> None:
        self.stopped.set()
        self.thread.join()

    def _watch(self) -> None:
        if self.console.is_terminal:
            self.live.start()
        while not self.stopped.wait(0.5):
            self._update()
        self._note_finished()
        self.live.stop()

    def _update(self) -> None:
        self._note_finished()
        states, running, now = list(self.done.values()), [], time.time()
        active = set(self.workflow.scheduler.running)
        for job, call in self.calls.items():
            if call.job not in self.done:
                began, fraction, step = _status(call) if job in active else (0, 0, "")
                states.append(JobState(job.name, now - began if began else 0, fraction))
                running += [f"  {call.job}  {step}"] if began else []
        count = f"{len(self.done)} of {len(self.calls)} jobs done in {duration(now - self.began)}"
        line = f"{count}; {time_left(states, now - self.began)}"
        if self.workflow.scheduler.failed:
            line = f"{count}; a job has failed, and those that are running go on to their end"
        if self.console.is_terminal:
            bar = ProgressBar(len(self.calls), sum(state.fraction for state in states), width=40)
            jobs = (Text(each, "dim", no_wrap=True) for each in running[:SHOWN_JOBS])
            self.live.update(Group(Text(line), bar, Text(), *jobs), refresh=True)
            return
        due = LINES * len(self.done) // max(1, len(self.calls))
        pause = SOONEST if self.lines < due < LINES else max(LATEST, (now - self.began) / 5)
        if now > self.last_line + pause:
            self.console.print(line)
            self.lines, self.last_line = due, now

    def _note_finished(self) -> None:
        for job, call in self.calls.items():
            if call.job in self.done or not self.workflow.dag.finished(job):
                continue
            self.done[call.job] = JobState(job.name, _seconds(Path(job.benchmark)), 1)
            for line in logged(call, "Warning: "):
                if line not in self.warned:
                    self.warned.add(line)
                    self.console.print(f"{line} ({call.job})")


def logged(call: Call, start: str) -> list[str]:
    """The lines of a job's log that begin so."""
    with suppress(FileNotFoundError):
        lines = call.beside_log(".log").read_text("utf-8", "replace").splitlines()
        return [line for line in lines if line.startswith(start)]
    return []


def _status(call: Call) -> tuple[float, float, str]:
    """When the job began, how far it is, and its step. A job in a cluster's queue has not begun."""
    with suppress(FileNotFoundError, ValueError):  # or it is being written
        began, fraction, step = json.loads(call.beside_log(".progress").read_bytes())
        return began, fraction, step
    return 0, 0, ""


def _seconds(benchmark: Path) -> float:
    with suppress(FileNotFoundError, IndexError, ValueError):
        return float(benchmark.read_text().splitlines()[1].split()[0])
    return 0
