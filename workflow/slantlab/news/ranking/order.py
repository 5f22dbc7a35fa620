"""A stable `argsort`, several times faster than NumPy's."""

import numpy as np

ALL_BUT_THE_SIGN = 2**63 - 1


def rising(keys: np.ndarray) -> np.ndarray:
    """The places along the last axis by rising key, and of equal keys the earlier first.

    A key's place replaces the last bits of its double, so that one sort of integers does it. That
    loses nothing of a float32; doubles that agree in about eleven digits count as equal.
    """
    count = keys.shape[-1]
    low_bits = 2 ** count.bit_length() - 1
    packed = np.add(keys, 0.0, dtype=float).view(np.int64)  # adding makes -0 a 0
    packed ^= (packed >> 63) & ALL_BUT_THE_SIGN  # now in the order of the floats
    packed &= ~low_bits
    packed |= np.arange(count)
    packed.sort()
    packed &= low_bits
    return packed
