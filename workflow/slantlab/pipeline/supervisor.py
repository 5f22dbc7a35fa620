"""What happens around a run's jobs, under `slantlab run` and under plain `snakemake` alike."""

import json
import os
import sys
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

from snakemake.jobs import Job

from slantlab.errors import InputError
from slantlab.io.gensim_python import gensim_python
from slantlab.io.licence import require_licence
from slantlab.io.writing import Manifest, write_json
from slantlab.pipeline.config import STUDIES, demo_config
from slantlab.pipeline.disk import disk_needs, require_disk
from slantlab.pipeline.freshness import Freshness, call_of, trust_records
from slantlab.pipeline.machine import memory_mb, require_usable_gpu, share_of_cores
from slantlab.pipeline.records import Call, read_records
from slantlab.pipeline.rules import Run
from slantlab.pipeline.store import restore_from_copies
from slantlab.pipeline.upgrade import published_by_0_1

if TYPE_CHECKING:
    from snakemake.workflow import Workflow

# What users take away. It must all be of one config.
PUBLISHED = ("tables/", "figures/", "exports/", "provenance/", "report.html")
CONFIG, MANIFEST = ".slantlab-config.json", ".slantlab-results.json"
MOST_THREADS = 8
TRAININGS = ("train", "train_vectors")


class Supervisor:
    # `slantlab run` runs Snakemake in its own process, and finds the run through these.
    latest: ClassVar[Supervisor | None] = None
    watchers: ClassVar[list[Callable[[Supervisor], None]]] = []

    def __init__(self, workflow: Workflow, run: Run) -> None:
        self.workflow, self.config, self.folder = workflow, run.config, Path(run.folder)
        self.run = run
        self.calls: dict[Job, Call] = {}
        self.forced: set[Job] = set()
        self.freshness: Freshness | None = None
        self._keep_the_demo_off_other_studies()
        if workflow.is_main_process:
            self._forget_cleared_downloads()
        trust_records(self._on_planned)
        Supervisor.latest = self

    def _forget_cleared_downloads(self) -> None:
        """Snakemake stops at a broken link, but fetches a missing file when a job needs it."""
        for link in self.folder.glob("downloads/*/*"):
            if link.is_symlink() and not link.exists():
                link.unlink()

    def _keep_the_demo_off_other_studies(self) -> None:
        demo = {study: demo_config()[study] for study in STUDIES}
        if self.config.given(*STUDIES) == demo and not self._holds_only_a_demo(demo):
            raise InputError(
                f"{self.folder}/ holds another study, and the demo would run over it. Give that "
                "study's --configfile, or another name with `--config run=NAME`"
            )

    def _holds_only_a_demo(self, demo: Mapping[str, object]) -> bool:
        if (self.folder / CONFIG).exists():
            earlier = json.loads((self.folder / CONFIG).read_bytes())
        else:  # 0.1.0 wrote its config only when it had finished
            files = [self.folder / f"provenance/{study}.json" for study in STUDIES]
            parts = [json.loads(f.read_bytes())["config"] for f in files if f.exists()]
            earlier = {key: value for part in parts for key, value in part.items()}
        if not (studies := {study: earlier[study] for study in STUDIES if study in earlier}):
            begun = any((self.folder / study).exists() for study in STUDIES)
            return not begun or (self.config.run == "demo" and (self.folder / "synthetic").exists())
        # A variation of the demo, on its data and in its folder, is still the demo.
        return studies == demo or (self.config.run == "demo" and _is_synthetic(studies))

    def _on_planned(self, freshness: Freshness) -> None:
        """A training that the user forces, by its rule or by a file of it, is really done again."""
        self.freshness, dag, asked = freshness, self.workflow.dag, self.workflow.dag_settings
        files = {*asked.forcerun, *(asked.targets if asked.forcetargets else ())}
        for job in (job for job in dag.jobs if job.name in TRAININGS):
            outputs = {file for each in (job, *dag.depending[job]) for file in each.output}
            if job.rule in dag.forcerules or outputs & files:
                dag.reason(job).forced = True
                self.forced.add(job)
        # Snakemake heeds the jobs' memory only if it is told how much there is.
        if self.workflow.local_exec and not {"mem", "mem_mb"} & {
            *self.workflow.global_resources.keys()
        }:
            self.workflow.register_resource("mem_mb", memory_mb())

    def most_threads(self) -> int:
        """For a job of which a run has many. A cluster has cores for them all."""
        is_shared = self.workflow.local_exec and self.workflow.is_main_process
        return min(MOST_THREADS, share_of_cores(self.workflow.cores)) if is_shared else MOST_THREADS

    def start(self) -> None:
        dag = self.workflow.dag
        self.calls = {job: call for job in dag.needrun_jobs() if (call := call_of(job))}
        require_licence(job.wildcards.name for job in self.calls if job.name == "fetch")
        is_local = self.workflow.local_exec
        require_disk(disk_needs(self.run, self.calls, self.workflow.cores if is_local else 1))
        if is_local and any(job.resources.get("may_use_gpu") for job in self.calls):
            require_usable_gpu(self.run.device or os.environ.get("SLANTLAB_DEVICE", ""))
        if any(job.name in ("train_vectors", "upgrade_embeddings") for job in self.calls):
            gensim_python()  # installed from here, since a cluster's nodes may be offline
        if not (self.folder / MANIFEST).exists():
            Manifest(self.folder / MANIFEST).add_as_they_are(published_by_0_1(self.folder))
        write_json(self.config.given("run", *STUDIES), self.folder / CONFIG)
        self._note_published()
        restore_from_copies(self.folder)
        for job, call in self.calls.items():
            call.mark(".planned")
            if job in self.forced:
                call.mark(".forced")
        for watch in self.watchers:
            watch(self)

    def finish(self, succeeded: bool) -> None:
        """If this run wrote any table, figure or export, deletes those that are out of date."""
        manifest = self._note_published()
        done = [call for job, call in self.calls.items() if self.workflow.dag.finished(job)]
        outputs = (path for call in done for path in call.output_digests(str))
        if any(path.startswith(PUBLISHED) for path in outputs):
            manifest.delete(self.workflow.async_run(self._out_of_date([*manifest.files])))
        if succeeded and not self.watchers:
            print(self.whereabouts, file=sys.stderr)

    @property
    def whereabouts(self) -> str:
        with_report = any(job.name == "write_report" for job in self.workflow.dag.jobs)
        first = f"; open {self.folder}/report.html first" if with_report else ""
        return f"Results are in {self.folder}/{first}"

    def _note_published(self) -> Manifest:
        manifest = Manifest(self.folder / MANIFEST)
        records = sorted(read_records(self.folder).values(), key=lambda r: r.environment.finished)
        outputs = (item for record in records for item in record.outputs.items())
        manifest.add(
            {
                path: digest
                for path, digest in outputs
                if path.startswith(PUBLISHED) and (self.folder / path).exists()
            }
        )
        return manifest

    async def _out_of_date(self, files: list[str]) -> list[str]:
        freshness, stale = Freshness(self.workflow.dag), []
        for file in files:
            job = await freshness.producer(f"{self.folder}/{file}")
            # A job that has just run stays, even if its input or code was edited meanwhile.
            if not job or not (self.workflow.dag.finished(job) or await freshness.is_current(job)):
                stale.append(file)
        return stale


def _is_synthetic(studies: dict[str, dict]) -> bool:
    sources = studies.get("embeddings", {}).get("sources", [])
    data = studies.get("news", {}).get("data", "synthetic")
    return bool(data == "synthetic") and all(each.get("vectors") == "synthetic" for each in sources)
