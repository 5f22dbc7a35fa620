"""Whether to compute on a GPU. One that is there but cannot be used is an error, not a slow run."""

import os
import warnings

import torch

from slantlab.errors import InputError

ON_THE_CPU = "To use the CPU, set `cpu_only: true` in the config, or SLANTLAB_DEVICE=cpu"
OTHER_BUILD = (
    "Update the driver. Failing that, or for a card older than Turing, install the CUDA 12.6 "
    "build: pip install --force-reinstall torch --index-url https://download.pytorch.org/whl/cu126"
)


def use_gpu() -> bool:
    """The variable SLANTLAB_DEVICE can insist on `cpu` or on `cuda`."""
    if (wanted := os.environ.get("SLANTLAB_DEVICE", "")) not in ("", "cpu", "cuda"):
        raise InputError("SLANTLAB_DEVICE must be cpu or cuda")
    if wanted == "cpu":
        return False
    with warnings.catch_warnings(action="ignore"):  # torch only warns, and then uses the CPU
        is_there = torch.cuda.is_available() or torch.cuda.device_count() > 0
    if wanted == "cuda" and not is_there:
        cause = "sees none" if torch.version.cuda else "is a build without CUDA"
        raise InputError(
            f"a GPU was asked for, but PyTorch {torch.__version__} {cause}. Leave `gpu=true` out, "
            "or run where there is a GPU and a CUDA build of PyTorch"
        )
    return is_there


def require_working(device: torch.device) -> torch.device:
    """torch sees a card that it has no kernels for, and fails only at the first computation."""
    try:
        with warnings.catch_warnings(action="ignore"):
            torch.ones(2, device=device).sum().item()
    except RuntimeError as error:
        cause = str(error).partition("\n")[0]
        advice = "" if "out of memory" in cause else f"{OTHER_BUILD}. "
        raise InputError(
            f"PyTorch {torch.__version__} cannot use this GPU ({cause}). {advice}{ON_THE_CPU}"
        ) from error
    return device
