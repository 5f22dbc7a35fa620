"""Saves and restores the whole state of a training, as safetensors."""

from io import BytesIO
from pathlib import Path

import pandas as pd
import torch
from safetensors import safe_open
from torch import nn

from slantlab.nn.tensors import save_tensors


class Checkpoint:
    """The caller gives each combination of settings, data and code a path of its own."""

    def __init__(self, path: Path, modules: list[nn.Module]) -> None:
        self.path, self.modules = path, nn.ModuleList(modules)

    def save(self, curve: pd.DataFrame) -> None:
        tensors = dict(self.modules.state_dict())
        tensors["curve"] = torch.frombuffer(bytearray(curve.to_parquet()), dtype=torch.uint8)
        save_tensors(tensors, self.path, {"torch": torch.__version__})

    def resume(self) -> pd.DataFrame:
        """Restores the modules, and returns the training curve so far.

        What another version of torch began starts afresh, so that one version made the result.
        """
        if not self.path.exists():
            return pd.DataFrame()
        with safe_open(self.path, "pt") as file:
            if file.metadata()["torch"] != torch.__version__:
                return pd.DataFrame()
            tensors = {name: file.get_tensor(name).clone() for name in file.keys()}  # noqa: SIM118
        curve = pd.read_parquet(BytesIO(tensors.pop("curve").numpy().tobytes()))
        self.modules.load_state_dict(tensors)
        return curve
