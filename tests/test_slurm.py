"""The demo through a real one-node SLURM with its own config, ports and munge key."""

import getpass
import os
import shutil
import socket
import subprocess
import tempfile
import time
from pathlib import Path

import pandas as pd
import pytest

from helpers import run

pytestmark = pytest.mark.slurm

PATH = os.environ["PATH"] + ":/usr/sbin"
CONFIG = """
ClusterName=slantlab
SlurmctldHost={host}(127.0.0.1)
SlurmctldPort={ports[0]}
SlurmdPort={ports[1]}
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser={user}
SlurmdUser={user}
AuthInfo=socket={home}/munge.socket
StateSaveLocation={home}/state
SlurmdSpoolDir={home}/spool
SlurmctldPidFile={home}/slurmctld.pid
SlurmdPidFile={home}/slurmd.pid
SlurmctldLogFile={home}/slurmctld.log
SlurmdLogFile={home}/slurmd.log
JobCompType=jobcomp/filetxt
JobCompLoc={home}/jobs.txt
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
JobAcctGatherType=jobacct_gather/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_Core
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
ReturnToService=2
MinJobAge=3600
NodeName={host} NodeAddr=127.0.0.1 CPUs={cpus} RealMemory=64000
PartitionName=other Nodes={host} Default=YES
PartitionName=mine Nodes={host}
"""


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def wait_for(condition):
    for _ in range(120):
        if condition():
            return
        time.sleep(0.5)
    pytest.fail("SLURM did not start")


@pytest.fixture
def cluster():
    if not all(
        shutil.which(name, path=PATH) for name in ("munged", "slurmctld", "slurmd", "sbatch")
    ):
        pytest.fail("install Debian's slurmctld, slurmd, slurm-client and munge")
    home, daemons = Path(tempfile.mkdtemp(prefix="slurm")), []  # short, for the sockets' sake
    for name in ("state", "spool", "bin"):
        (home / name).mkdir()
    facts = {
        "host": socket.gethostname().split(".")[0],
        "user": getpass.getuser(),
        "cpus": max(2, os.cpu_count()),
    }
    (home / "slurm.conf").write_text(
        CONFIG.format(home=home, ports=[free_port(), free_port()], **facts)
    )
    (home / "munge.key").touch(0o600)
    (home / "munge.key").write_bytes(os.urandom(128))
    # The plugin clears SLURM_CONF inside a job, and no command may fall back on a real cluster.
    for name in ("srun", "sbatch", "squeue", "sinfo", "scancel", "scontrol", "sacct", "sacctmgr"):
        wrapper = (
            f'#!/bin/sh\nSLURM_CONF={home}/slurm.conf exec {shutil.which(name, path=PATH)} "$@"\n'
        )
        (home / "bin" / name).write_text(wrapper)
        (home / "bin" / name).chmod(0o755)
    environment = {"PATH": f"{home}/bin:{PATH}", "SLURM_CONF": str(home / "slurm.conf")}
    options = {"env": os.environ | environment, "text": True}
    try:
        files = [f"--{kind}-file={home}/munge.{kind}" for kind in ("key", "pid", "log", "seed")]
        daemons.append(
            subprocess.Popen(
                ["munged", "-F", "-f", f"--socket={home}/munge.socket", *files], **options
            )
        )
        wait_for((home / "munge.socket").exists)
        daemons += [subprocess.Popen([name, "-D"], **options) for name in ("slurmctld", "slurmd")]
        wait_for(lambda: "idle" in subprocess.run(["sinfo"], capture_output=True, **options).stdout)
        yield environment, home / "jobs.txt"
    finally:
        for daemon in reversed(daemons):
            daemon.terminate()
            daemon.wait()
        shutil.rmtree(home)


def test_the_demo_gives_the_local_tables_on_slurm(cluster, tmp_path):
    environment, completed = cluster
    flags = (
        "--slurm-no-account --slurm-status-command squeue "
        "--slurm-init-seconds-before-status-checks 2"
    )
    mine = "--seconds-between-status-checks 2 --default-resources slurm_partition=mine"
    run(
        tmp_path,
        "--profile",
        "slurm",
        "--config",
        "run=cluster",
        *flags.split(),
        *mine.split(),
        **environment,
    )
    submitted = completed.read_text().splitlines()
    assert len(submitted) > 50
    assert all("Partition=mine" in job and "JobState=COMPLETED" in job for job in submitted)

    run(tmp_path)
    tables = sorted(Path("results/demo/tables").glob("*.csv"))
    assert len(tables) > 15
    for table in tables:
        both = (
            pd.read_csv(Path("results", name, "tables", table.name)) for name in ("demo", "cluster")
        )
        pd.testing.assert_frame_equal(
            *(t.drop(columns="seconds", errors="ignore") for t in both), check_exact=True
        )
