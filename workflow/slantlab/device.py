"""Chooses the device and the precision of training."""

import ctypes
import fcntl
import os
import platform
import tempfile
from pathlib import Path
from typing import IO, Any

import numpy as np
import torch
from torch import Tensor

_claims: list[IO[str]] = []


def choose_device() -> torch.device:
    if not torch.cuda.is_available():
        _tune_cpu()
        return torch.device("cpu")
    os.environ.setdefault("CUBLAS_WORKSPACE_CONFIG", ":4096:8")
    torch.use_deterministic_algorithms(True, warn_only=True)
    locks = Path(tempfile.gettempdir()) / f"slantlab-gpus-{os.getuid()}"
    torch.cuda.set_device(number := claim(torch.cuda.device_count(), locks))
    return torch.device("cuda", number)


def claim(devices: int, locks: Path) -> int:
    """Shares devices out among this machine's jobs: each holds the lowest free seat."""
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


def describe(device: torch.device) -> str:
    if device.type == "cuda":
        return torch.cuda.get_device_name(device)
    name = torch.cpu.get_capabilities().get("cpu_name", "CPU")
    return f"{name}, {torch.get_num_threads()} thread(s)"


def gains_from_bf16(device: torch.device) -> bool:
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    capabilities = torch.cpu.get_capabilities()
    return bool(capabilities.get("avx512_bf16") or capabilities.get("amx_bf16"))


def mixed_precision(device: torch.device, enabled: bool = True) -> Any:
    # No cache of cast weights: the discriminator's change in the middle of a step.
    enabled = enabled and gains_from_bf16(device)
    return torch.autocast(device.type, torch.bfloat16, enabled, cache_enabled=False)


def full_precision(beside: Tensor) -> Any:
    return torch.autocast(beside.device.type, enabled=False)


def put(array: np.ndarray, beside: Tensor) -> Tensor:
    """The array on the same device as `beside`, without waiting for that device."""
    kind = np.int64 if array.dtype.kind in "iu" else np.float32
    return torch.from_numpy(np.require(array, kind, ["C", "W"])).to(
        beside.device, non_blocking=True
    )


def pick(table: Tensor, rows: np.ndarray) -> Tensor:
    """table[rows], with a gradient that is fast and the same on every run."""
    return table.index_select(0, put(rows.ravel(), table)).unflatten(0, rows.shape)
