"""The last states of a GRU over unpadded sequences."""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import PackedSequence

from slantlab.nn.device import full_precision, pick
from slantlab.nn.linear import linear, padded
from slantlab.nn.sequences import Sequences


def last_states(gru: nn.GRU, table: Tensor, sequences: Sequences, start: Tensor | None) -> Tensor:
    """[sequences, width]. Without a `start`, each begins at zero."""
    places = sequences.sorted.places
    items, running = sequences.items[places.argsort(kind="stable")], np.bincount(places)
    zeros = table.new_zeros(sequences.count, gru.hidden_size)
    state = zeros if start is None else pick(start, sequences.order)
    run = _step_by_step if table.is_cpu else _in_one_call
    return sequences.restore(run(gru, table, items, running.tolist(), state))


def _in_one_call(
    gru: nn.GRU, table: Tensor, items: np.ndarray, running: list[int], state: Tensor
) -> Tensor:
    """`items` go by their place in a sequence, and `running` is how many each place has."""
    with full_precision(table):  # or cuDNN would run it in float16, and could overflow
        packed = PackedSequence(pick(table, items).float(), torch.tensor(running))
        return gru(packed, state.float()[None])[1][0]


def _step_by_step(
    gru: nn.GRU, table: Tensor, items: np.ndarray, running: list[int], state: Tensor
) -> Tensor:
    """The same. On a CPU, PyTorch's own loop writes whole-batch gradients at every step."""
    weight: Tensor
    bias: Tensor
    input_weight, weight, input_bias, bias = gru.all_weights[0]
    inputs = pick(linear(table, input_weight, input_bias), items)
    weight, bias, state = weight.to(inputs), bias.to(inputs), state.to(inputs)
    states: list[Tensor] = []
    biases = _BiasThatLearnsTheWeight.apply(bias, weight, len(items), states)
    fixed, finished, widths = weight.detach().T, [], [2 * gru.hidden_size, gru.hidden_size]
    for count, given, added in zip(
        running, inputs.split(running), biases.split(running), strict=True
    ):
        if count < len(state):
            state, done = state.split([count, len(state) - count])
            finished.append(done)
        states.append(state.detach())
        gates, new = given.split(widths, 1)
        own_gates, own_new = torch.addmm(added, state, fixed).split(widths, 1)
        reset, update = (gates + own_gates).sigmoid().chunk(2, 1)
        state = new.addcmul(reset, own_new).tanh().lerp(state, update)
    return torch.cat([state, *finished[::-1]])


class _BiasThatLearnsTheWeight(torch.autograd.Function):
    """The bias, once for each of the `states` to come.

    Its gradient is that of `states @ weight.T` too, so one product gives the weight's gradient
    for all steps.
    """

    @staticmethod
    def forward(context: Any, bias: Tensor, weight: Tensor, count: int, states: list) -> Tensor:
        context.states = states
        return bias.expand(count, -1)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, Tensor, None, None]:
        return gradient.sum(0), padded(gradient).T @ padded(torch.cat(context.states)), None, None
