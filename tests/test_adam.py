"""The optimizers, against torch.optim's."""

from copy import deepcopy

import pytest
import torch
from torch import nn

from slantlab.nn.adam import Adam, LazyAdam


@pytest.mark.parametrize(
    ("ours", "theirs", "sparse"),
    [
        (lambda p: Adam(p, 0.01), lambda p: torch.optim.Adam(p, 0.01), False),
        (
            lambda p: Adam(p, 0.01, 0.3),
            lambda p: torch.optim.AdamW(p, 0.01, weight_decay=0.3),
            False,
        ),
        (lambda p: LazyAdam(p, 0.01), lambda p: torch.optim.SparseAdam(p, 0.01), True),
    ],
)
@pytest.mark.parametrize("scale", [1, 1e-7])  # where the gradients are as small as epsilon
def test_thirty_steps_end_where_torchs_do(ours, theirs, sparse, scale):
    torch.manual_seed(0)
    start = nn.Embedding(20, 6, sparse=sparse)
    tables = deepcopy(start), deepcopy(start)
    optimizers = ours([tables[0].weight]), theirs([tables[1].weight])
    for rows in torch.randint(20, (30, 5)):
        for table, optimizer in zip(tables, optimizers, strict=True):
            (table(rows).sin().sum() * scale).backward()
            optimizer.step()
        optimizers[1].zero_grad()
    assert (tables[0].weight - start.weight).abs().max() > 0.03
    torch.testing.assert_close(tables[0].weight, tables[1].weight, atol=1e-5, rtol=0)
