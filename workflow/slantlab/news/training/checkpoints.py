"""Saves and restores the whole state of a training, as safetensors."""

from collections import defaultdict
from io import BytesIO
from pathlib import Path

import pandas as pd
import torch
from safetensors import safe_open
from torch import nn
from torch.optim import Optimizer

from slantlab.nn.tensors import save_tensors


class Checkpoint:
    """The caller gives each combination of settings, data and code a path of its own."""

    def __init__(self, path: Path, modules: list[nn.Module], optimizers: list[Optimizer]) -> None:
        self.path, self.modules, self.optimizers = path, nn.ModuleList(modules), optimizers

    def save(self, curve: pd.DataFrame) -> None:
        tensors = dict(self.modules.state_dict())
        for number, optimizer in enumerate(self.optimizers):
            for parameter, state in optimizer.state_dict()["state"].items():
                tensors |= {
                    f"{number}/{parameter}/{k}": torch.as_tensor(v) for k, v in state.items()
                }
        tensors["curve"] = torch.frombuffer(bytearray(curve.to_parquet()), dtype=torch.uint8)
        save_tensors(tensors, self.path, {"torch": torch.__version__})

    def resume(self) -> pd.DataFrame:
        """Restores the modules and optimizers, and returns the training curve so far.

        What another version of torch began starts afresh, so that one version made the result.
        """
        if not self.path.exists():
            return pd.DataFrame()
        with safe_open(self.path, "pt") as file:
            if file.metadata()["torch"] != torch.__version__:
                return pd.DataFrame()
            tensors = {name: file.get_tensor(name).clone() for name in file.keys()}  # noqa: SIM118
        curve = pd.read_parquet(BytesIO(tensors.pop("curve").numpy().tobytes()))
        self.modules.load_state_dict({n: t for n, t in tensors.items() if "/" not in n})
        for number, optimizer in enumerate(self.optimizers):
            state: dict[int, dict[str, torch.Tensor | float]] = defaultdict(dict)
            for name in (name for name in tensors if name.startswith(f"{number}/")):
                _, parameter, key = name.split("/")
                state[int(parameter)][key] = (
                    tensors[name].item() if key == "step" else tensors[name]
                )
            optimizer.load_state_dict(optimizer.state_dict() | {"state": dict(state)})
        return curve
