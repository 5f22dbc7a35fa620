"""The precision of training, and moving arrays to a device."""

import numpy as np
import torch
from torch import Tensor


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


def mixed_precision(device: torch.device, enabled: bool = True) -> torch.autocast:
    # The discriminator is updated in the middle of a step, so cached casts would be stale.
    enabled = enabled and gains_from_bf16(device)
    return torch.autocast(device.type, torch.bfloat16, enabled, cache_enabled=False)


def full_precision(beside: Tensor) -> torch.autocast:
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
