"""How much of an animal's genome comes from each founder."""

from collections.abc import Mapping

import numpy as np

from epiclock.arrays import Floats

ROUNDS = 1000


def expected_reads(ties: Mapping[int, int], founders: int) -> Floats:
    """Reads from each founder, given how many fit each set of founders (as bits) best.

    Most reads fit several, and an even split would pull every share towards the mean. So they are
    split in proportion to the shares, by expectation maximisation.
    """
    fits = np.array(list(ties), dtype=np.int64)[:, None] >> np.arange(founders) & 1
    counts = np.array(list(ties.values()))
    reads = np.ones(founders)
    for _ in range(ROUNDS):
        reads = reads * ((counts / (fits @ reads)) @ fits)
    return reads
