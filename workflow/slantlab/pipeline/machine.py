"""Whether this machine can take the run: its memory, its cores and its GPU."""

import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import psutil

from slantlab.errors import InputError
from slantlab.io.locations import PACKAGE

HEADROOM, LARGE_JOB_BYTES = 0.9, 6 * 10**9
CGROUPS, OWN_CGROUPS = Path("/sys/fs/cgroup"), Path("/proc/self/cgroup")
GPU_DRIVER = Path("/dev/nvidiactl")
GPU_TRIAL = """
from slantlab.errors import stop_on_fault
from slantlab.pipeline.process import choose_device
with stop_on_fault():
    choose_device()
"""


def memory_mb() -> int:
    """What jobs may share: most of what is free, within any limit of a container or allocation."""
    limits = [psutil.virtual_memory().available]
    for line in OWN_CGROUPS.read_text().splitlines() if OWN_CGROUPS.exists() else ():
        _, controller, name = line.split(":", 2)
        group = Path(name.lstrip("/"))
        for folder in (CGROUPS / controller / each for each in (group, *group.parents)):
            for file in ("memory.max", "memory.limit_in_bytes"):  # of cgroups 2, and of 1
                with suppress(OSError, ValueError):  # absent, or `max`
                    limits.append(int((folder / file).read_text()))
    return int(HEADROOM * min(limits) / 1e6)


def share_of_cores(cores: int) -> int:
    """The threads of a large job. Two such jobs do far more than one job with their threads."""
    side_by_side = max(1, psutil.virtual_memory().total // LARGE_JOB_BYTES)
    return max(1, cores // side_by_side)


def require_usable_gpu(device: str) -> None:
    """Tries it in another process, so that this one neither imports torch nor holds the GPU."""
    if device == "cuda" or (not device and GPU_DRIVER.exists()):
        paths = os.pathsep.join(filter(None, [str(PACKAGE.parent), os.environ.get("PYTHONPATH")]))
        variables = os.environ | {"SLANTLAB_DEVICE": device, "PYTHONPATH": paths}
        command = [sys.executable, "-P", "-c", GPU_TRIAL]
        trial = subprocess.run(command, env=variables, capture_output=True, text=True)
        if trial.returncode:
            raise InputError(trial.stderr.strip().rpartition("\n")[2].removeprefix("Error: "))
