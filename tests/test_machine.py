"""A run fits its machine's memory, disk and GPU, or stops before any job."""

import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest
import torch

from helpers import ROOT, run, slantlab
from slantlab.errors import InputError
from slantlab.io.gensim_python import gensim_python
from slantlab.nn import gpu
from slantlab.pipeline import machine
from slantlab.pipeline.arguments import snakemake_arguments

TRAINING = "results/demo/news/tickets/nrms/0.json"


def run_with(patch, folder, *arguments, **options):
    """`slantlab run` after a line of Python that changes what it sees of the machine."""
    (folder / "patched.py").write_text(f"{patch}\nfrom slantlab.cli import main\nmain()")
    return run(folder, *arguments, command=("patched", "run"), **options)


def test_a_containers_limit_counts_as_the_memory(monkeypatch):
    Path("own").write_text("0::/jobs/7\n")
    Path("groups/jobs/7").mkdir(parents=True)
    Path("groups/jobs/7/memory.max").write_text("max\n")
    Path("groups/jobs/memory.max").write_text("100000000\n")
    monkeypatch.setattr(machine, "OWN_CGROUPS", Path("own"))
    monkeypatch.setattr(machine, "CGROUPS", Path("groups"))
    assert machine.memory_mb() == 90


@pytest.mark.parametrize(("flags", "at_once"), [((), 1), (("--resources", "mem_mb=9000"), 2)])
def test_jobs_wait_for_memory_and_one_too_large_runs_alone(tmp_path, flags, at_once):
    patch = "import slantlab.pipeline.machine as m; m.memory_mb = lambda: 900"
    files = [
        f"results/demo/synthetic/{name}" for name in ("news/triples.tsv", "embeddings/words.yaml")
    ]
    output = run_with(patch, tmp_path, *files, "--verbose", "-c", 16, *flags)
    assert max(map(int, re.findall(r"Execute (\d+) jobs", output))) == at_once


def test_too_little_disk_stops_the_papers_run_before_any_download(tmp_path):
    slantlab("accept-mind-licence")
    # Closed ports on loopback, so that a broken guard could reach nothing.
    names = re.findall(r"^([\w-]+):", (ROOT / "config/downloads.yaml").read_text(), re.MULTILINE)
    Path("closed.yaml").write_text(
        str({"downloads": {n: {"url": "http://127.0.0.1:1/f"} for n in names}})
    )
    patch = "import shutil, types; shutil.disk_usage = lambda _: types.SimpleNamespace(free=30e9)"
    config = "--configfile", ROOT / "config/paper.yaml", "closed.yaml"
    output = run_with(patch, tmp_path, *config, "-c", 2, ok=False)
    needed = re.search(r"needs at least (\S+) GB more disk in .*, but 30.0 GB is free", output)
    assert 35 < float(needed[1]) < 60
    assert not Path("results/paper/logs").exists()


def test_asking_for_a_gpu_that_is_not_there_stops_at_once(tmp_path):
    output = run(tmp_path, TRAINING, "--config", "gpu=true", ok=False, CUDA_VISIBLE_DEVICES="")
    assert "a GPU was asked for, but PyTorch" in output
    assert not Path("results/demo/logs").exists()


@pytest.fixture
def unusable(monkeypatch, request):
    """A card that torch has no kernels for, or one whose driver is too old."""

    def fail(*arguments, **options):
        raise RuntimeError(f"CUDA error: {request.param}\nFor debugging, consider more")

    monkeypatch.delenv("SLANTLAB_DEVICE", raising=False)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: "kernel" in request.param)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
    monkeypatch.setattr(torch, "ones", fail)


@pytest.mark.parametrize("unusable", ["no kernel image", "driver is too old"], indirect=True)
def test_a_gpu_that_cannot_be_used_gives_the_remedy(unusable, monkeypatch):
    assert gpu.use_gpu()
    with pytest.raises(
        InputError, match=r"cannot use this GPU \(CUDA error: .*cu126.*cpu_only: true"
    ):
        gpu.require_working(torch.device("cuda"))
    monkeypatch.setenv("SLANTLAB_DEVICE", "cpu")
    assert not gpu.use_gpu()


def test_cpu_only_reaches_the_jobs(tmp_path):
    assert "env SLANTLAB_DEVICE=cpu " in run(tmp_path, TRAINING, "-np", "--config", "cpu_only=true")


def test_the_cluster_pages_flags_combine_and_only_gpu_jobs_go_to_the_gpu_partition(tmp_path):
    flags = (
        "--default-resources slurm_account=a slurm_partition=cpus --set-resources train:runtime=77 "
        "--config gpu=true gpu_partition=gpus --set-resources evaluate:mem_mb=1234 all"
    )
    assert snakemake_arguments(flags.split())[0] == "all"
    planned = re.findall(
        r"log: \S+/logs/(\S+)\.log\n.*?resources: (.*?)\n",
        run(tmp_path, "-n", *flags.split()),
        re.S,
    )
    asked = {job: dict(re.findall(r"(\w+)=([^,]+)", resources)) for job, resources in planned}
    on_gpus = {job for job, resources in asked.items() if resources["slurm_partition"] == "gpus"}
    assert on_gpus == {job for job, resources in asked.items() if resources.get("gpu") == "1"}
    assert {
        "train/nrms/0",
        "evaluate/nrms/0",
        "classify_headlines/slanted/shared-2-textcnn",
    } < on_gpus
    for job in ("evaluate/random/0", "classify_headlines/slanted/shared-2-nb", "prepare_news"):
        assert (asked[job]["slurm_partition"], asked[job]["slurm_account"]) == ("cpus", "a")
    assert (asked["train/nrms/0"]["runtime"], asked["evaluate/nrms/0"]["mem_mb"]) == ("77", "1234")


def test_make_stops_at_once_on_a_python_that_it_cannot_use(tmp_path):
    (tmp_path / "envs").mkdir()
    for name in ("Makefile", "pyproject.toml", "envs/requirements.txt"):
        (tmp_path / name).write_bytes((ROOT / name).read_bytes())
    (tmp_path / "sitecustomize.py").write_text("import sys; sys.version_info = (3, 13, 5)")
    done = subprocess.run(["env", "PYTHONPATH=.", "make"], capture_output=True, text=True)
    assert done.returncode
    assert "needs Python 3.14 or later" in done.stdout
    assert not (tmp_path / ".venv").exists()


def test_offline_only_a_first_training_on_a_corpus_is_refused(tmp_path, monkeypatch):
    config = ROOT / "tests/released/0.1.0/config.yaml"
    Path("c.yaml").write_text("embeddings:" + config.read_text().partition("embeddings:")[2])
    shutil.copytree(config.parent, ".", dirs_exist_ok=True, ignore=lambda *_: ["results"])
    gensim_python()
    monkeypatch.setenv("UV_OFFLINE", "1")
    with monkeypatch.context() as fresh:
        fresh.setenv("UV_CACHE_DIR", str(tmp_path / "uv"))
        run(tmp_path, "-n", "--configfile", "c.yaml")
        output = run(tmp_path, "--configfile", "c.yaml", ok=False)
    assert "needs gensim, which uv installs on first use" in output
    assert not list(tmp_path.glob("results/*/records"))
    run(tmp_path, "--configfile", "c.yaml", "--until", "train_vectors")
    notes = list(tmp_path.glob("results/*/store/vectors-*/training.json"))
    assert [json.loads(n.read_text())["environment"]["versions"]["gensim"] for n in notes] == [
        "4.4.0"
    ] * 2


@pytest.mark.parametrize(("gigabytes", "cores", "threads"), [(24, 2, 1), (24, 16, 4), (4, 16, 8)])
def test_large_trainings_take_only_the_cores_that_memory_leaves_idle(
    tmp_path, gigabytes, cores, threads
):
    patch = f"""
import psutil, slantlab.pipeline.rules as rules
memory = psutil.virtual_memory()._replace(total={gigabytes} * 10**9)
psutil.virtual_memory, rules._megabytes = lambda: memory, lambda files: 5000"""
    output = run_with(patch, tmp_path, TRAINING, "--dry-run", "--verbose", "-c", cores)
    job = re.search(r"rule train:\n((?: .*\n)+)", output)[1]
    assert re.findall(r"threads: (\d+)", job) == [str(threads)] * (threads > 1)
