"""Writes tensors as safetensors, a format that holds no code."""

from collections.abc import Mapping
from pathlib import Path

from safetensors.torch import save_file
from torch import Tensor

from slantlab.io.writing import replacing


def save_tensors(tensors: Mapping[str, Tensor], path: Path, metadata: dict[str, str]) -> None:
    distinct, seen = {}, set()
    for name, tensor in tensors.items():
        # safetensors refuses two names for one tensor, as tied weights are.
        distinct[name] = tensor.clone() if tensor.data_ptr() in seen else tensor.contiguous()
        seen.add(tensor.data_ptr())
    with replacing(path) as partial:
        save_file(distinct, partial, metadata)
