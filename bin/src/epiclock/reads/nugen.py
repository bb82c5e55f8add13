"""Diversity trimming for NuGEN (Tecan) Ovation RRBS, whose adapters add 0 to 3 bases an end."""

import re
from collections.abc import Sequence

from dnaio import SequenceRecord

# TGGTGG and TGGCGG begin with the motif, so the earliest match is the right one.
READ_1_PREFIX = re.compile(r".{0,3}?(?=[CT]GG)")
# Read 2 starts with the end-repair CG, which goes too. CGG means an unconverted cytosine.
READ_2_PREFIXES = re.compile(r"(?!CAA)(?:.{0,3}?CG(?=A)|.{0,3}?CG(?=G))")
SINGLE_TAIL, PAIRED_TAIL = 5, 6
FEWEST_PAIRS_TO_TELL_TRIMMED = 100

Mates = tuple[SequenceRecord, ...]


def lacks_diversity(mates: Mates) -> bool:
    return mates[0].sequence.startswith(("CGG", "TGG"))


def already_trimmed(sample: Sequence[Mates]) -> bool:
    """Trimmed pairs have lost the motif of read 2, so a second trimming would discard them."""
    trimmed = sum(lacks_diversity(mates) and not trim_diversity(mates) for mates in sample)
    return len(sample) >= FEWEST_PAIRS_TO_TELL_TRIMMED and trimmed > 0.9 * len(sample)


def trim_diversity(mates: Mates) -> Mates:
    """A read or pair without its diversity and end-repair bases; empty if a motif is missing."""
    tail = SINGLE_TAIL if len(mates) == 1 else PAIRED_TAIL
    trimmed = []
    for read, pattern in zip(mates, (READ_1_PREFIX, READ_2_PREFIXES), strict=False):
        prefix = pattern.match(read.sequence)
        if prefix is None or prefix.end() >= len(read) - tail:
            return ()
        trimmed.append(read[prefix.end() : -tail])
    return tuple(trimmed)
