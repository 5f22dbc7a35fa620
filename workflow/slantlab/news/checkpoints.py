"""Saves and restores the whole state of a training run, as safetensors."""

import json
from collections import defaultdict
from pathlib import Path
from typing import Any

import torch
from safetensors import safe_open
from safetensors.torch import save_file
from torch import nn
from torch.optim import Optimizer

from slantlab.files import replacing


class Checkpoint:
    """`key` stands for the settings, code and data. A file with another key is never resumed."""

    def __init__(
        self, path: Path, key: str, modules: list[nn.Module], optimizers: list[Optimizer]
    ) -> None:
        self.path, self.key, self.modules, self.optimizers = path, key, modules, optimizers

    def save(self, notes: Any) -> None:
        tensors = dict(nn.ModuleList(self.modules).state_dict())
        for number, optimizer in enumerate(self.optimizers):
            for parameter, state in optimizer.state_dict()["state"].items():
                tensors |= {
                    f"{number}/{parameter}/{k}": torch.as_tensor(v) for k, v in state.items()
                }
        with replacing(self.path) as partial:
            save_file(tensors, partial, {"key": self.key, "notes": json.dumps(notes)})

    def resume(self) -> Any:
        """Restores the modules and optimizers and returns the notes; None if there is no match."""
        if not self.path.exists():
            return None
        with safe_open(self.path, "pt") as file:
            metadata = file.metadata()
            if metadata["key"] != self.key:
                return None
            tensors = {name: file.get_tensor(name).clone() for name in file.keys()}  # noqa: SIM118
        nn.ModuleList(self.modules).load_state_dict(
            {n: t for n, t in tensors.items() if "/" not in n}
        )
        for number, optimizer in enumerate(self.optimizers):
            state: dict[int, dict[str, Any]] = defaultdict(dict)
            for name in (name for name in tensors if name.startswith(f"{number}/")):
                _, parameter, key = name.split("/")
                state[int(parameter)][key] = (
                    tensors[name].item() if key == "step" else tensors[name]
                )
            optimizer.load_state_dict(optimizer.state_dict() | {"state": dict(state)})
        return json.loads(metadata["notes"])
