"""The JAX rule: which reads are kept, and which founder each belongs to."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from epiclock.arrays import Bools, Ints

NO_HIT = 1 << 14
FATES = ("placed", "unplaced", "ambiguous", "discordant")
PLACED, UNPLACED, AMBIGUOUS, DISCORDANT = range(len(FATES))


@dataclass(frozen=True, eq=False)
class Hits:
    """The best alignment of each read or pair (columns) on each founder (rows).

    `distance` is the edit distance with C and T alike, so that it is blind to methylation.
    `first` and `last` are the ends lifted to the reference; `repeated` marks a founder on which
    another locus fits as well.
    """

    distance: Ints
    first: Ints
    last: Ints
    bottom: Bools
    repeated: Bools

    @classmethod
    def none(cls, founders: int, reads: int) -> Self:
        shape = founders, reads
        return cls(
            np.full(shape, NO_HIT, dtype=np.int16),
            np.zeros(shape, dtype=np.int64),
            np.zeros(shape, dtype=np.int64),
            np.zeros(shape, dtype=np.bool_),
            np.zeros(shape, dtype=np.bool_),
        )


@dataclass(frozen=True, eq=False)
class Choice:
    """For each read: its fate, its one founder, and a bit for each founder that fits as well."""

    fate: Ints
    founder: Ints
    tied: Ints


def choose_founders(hits: Hits) -> Choice:
    """Keep reads that hit one founder, or one reference locus in several; the nearest wins."""
    founder = hits.distance.argmin(axis=0)
    winner = founder, np.arange(len(founder))
    found = hits.distance < NO_HIT
    tied = found & (hits.distance == hits.distance[winner])
    elsewhere = (
        (hits.first > hits.last[winner])
        | (hits.last < hits.first[winner])
        | (hits.bottom != hits.bottom[winner])
    )
    fate = np.select(
        [
            ~found.any(axis=0),
            (tied & hits.repeated).any(axis=0),
            (found & elsewhere & ~hits.repeated).any(axis=0),
        ],
        [UNPLACED, AMBIGUOUS, DISCORDANT],
        PLACED,
    )
    bits = 1 << np.arange(len(tied))
    return Choice(fate, founder, (tied * bits[:, None]).sum(axis=0))
