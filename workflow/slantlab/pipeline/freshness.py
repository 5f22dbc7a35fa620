"""Decides by their records which jobs are out of date.

Snakemake goes by dates, and by notes under `.snakemake/` that do not travel with the results. It
has no hook for another policy, so `trust_records` replaces the two places where it decides.
"""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import snakemake.api  # before `workflow`, which cannot be imported on its own
import snakemake.workflow
from snakemake.dag import DAG
from snakemake.exceptions import MissingRuleException
from snakemake.jobs import Job

from slantlab.pipeline.records import Call, Record, file_digest

NO_RECORD = "it has no record"


def call_of(job: Job) -> Call | None:
    """None for a target such as `all`, which runs nothing."""
    return Call.of(job.params.call, job.log[0]) if "call" in job.rule.params.keys() else None  # noqa: SIM118


class Freshness:
    def __init__(self, dag: DAG) -> None:
        self.dag = dag
        self.current: dict[Job, bool] = {}
        self.changes: dict[Job, str] = {}
        # What current records say of their outputs, for intermediate files that have been deleted.
        self.vouched: dict[Path, str] = {}

    async def producer(self, file: str) -> Job | None:
        try:
            return (await self.dag.file2jobs(file))[0]
        except MissingRuleException:
            return None

    async def is_current(self, job: Job) -> bool:
        """Whether the job, and each one before it, would do just what its record says it did."""
        if job not in self.current:
            before = [await self.producer(file) for file in job.input]
            self.current[job] = all([await self.is_current(each) for each in before if each])
            if self.current[job] and (call := call_of(job)) and (change := self._change(call)):
                self.current[job], self.changes[job] = False, change
        return self.current[job]

    def _change(self, call: Call) -> str:
        if not (record := Record.read(call.record_path)):
            return NO_RECORD
        if (record.stage, record.fingerprint) != (call.stage, call.fingerprint):
            return "its code has changed"
        if call.marked(".forced"):
            return "it was forced, and has not finished since"
        now = call.recorded_settings
        for name in sorted(now.keys() | record.settings.keys()):
            if now.get(name) != record.settings.get(name):
                return f"its `{name}` has changed"
        inputs = call.input_digests(self._digest)
        for name in sorted(inputs.keys() | record.inputs.keys()):
            # By content alone: where an input lies makes no difference.
            if [*inputs.get(name, {}).values()] != [*record.inputs.get(name, {}).values()]:
                return f"its input `{name}` has changed"
        self.vouched |= {Path(call.folder, path): each for path, each in record.outputs.items()}
        if call.output_digests(self._digest) != record.outputs:
            return "its outputs are not the ones that it wrote"
        return ""

    def _digest(self, path: Path) -> str:
        return file_digest(path) if path.exists() else self.vouched.get(path, "")


def trust_records(on_planned: Callable[[Freshness], None]) -> None:
    """Call this from the Snakefile. `on_planned` gets the verdicts once the jobs are known."""

    class RecordedDAG(DAG):
        async def update_needrun(self, create_inventory: bool = False) -> None:
            if self.workflow.is_main_process:  # on a cluster's node, the one job is forced anyway
                self.workflow.dag_settings.rerun_triggers = frozenset()
                freshness = Freshness(self)
                for job in list(self.jobs):
                    await freshness.is_current(job)
                for job, change in freshness.changes.items():
                    if change == NO_RECORD:
                        self.reason(job).missing_output.add(f"the record of {job.log[0]}")
                    else:
                        self.reason(job).params_changed = change
                # Its advice on such reruns is about its own notes, which do not count here.
                self.workflow.log_provenance_info = lambda: None
                on_planned(freshness)
            await super().update_needrun(create_inventory)

    async def no_date(job: Job) -> Any:
        return None

    snakemake.workflow.DAG = RecordedDAG
    Job.output_mintime = property(no_date)
