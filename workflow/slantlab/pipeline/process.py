"""Sets a job's process up for torch. These settings are global, so the library never makes them."""

import ctypes
import fcntl
import os
import platform
import tempfile
from pathlib import Path
from typing import IO

import torch

from slantlab.nn.gpu import require_working, use_gpu

_claims: list[IO[str]] = []


def choose_device() -> torch.device:
    if not use_gpu():
        _tune_cpu()
        return torch.device("cpu")
    os.environ.setdefault("CUBLAS_WORKSPACE_CONFIG", ":4096:8")
    torch.use_deterministic_algorithms(True, warn_only=True)
    locks = Path(tempfile.gettempdir()) / f"slantlab-gpus-{os.getuid()}"
    device = require_working(torch.device("cuda", claim(torch.cuda.device_count(), locks)))
    torch.cuda.set_device(device)
    return device


def claim(devices: int, locks: Path) -> int:
    """Shares devices out among this machine's jobs.

    Each job locks the lowest free number for as long as it lives; the numbers go round the devices.
    """
    locks.mkdir(exist_ok=True)
    seat = 0
    while True:
        lock = (locks / str(seat)).open("w")
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            lock.close()
            seat += 1
        else:
            _claims.append(lock)
            return seat % devices


def _tune_cpu() -> None:
    # oneDNN keeps a kernel for each shape. Most shapes never return, and would hold gigabytes.
    os.environ.setdefault("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "256")
    if platform.libc_ver()[0] == "glibc":
        # Keep freed memory: otherwise each large tensor is mapped, and faulted in, afresh.
        trim_threshold, mmap_max = -1, -4
        libc = ctypes.CDLL(None)
        libc.mallopt(trim_threshold, 2**31 - 1)
        libc.mallopt(mmap_max, 0)
