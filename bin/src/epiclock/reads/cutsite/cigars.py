"""Where each placed mate lies on the top strand, and its CIGAR."""

from typing import NamedTuple

import numpy as np

from epiclock.arrays import Ints
from epiclock.reads.cutsite.compiled import inlined, kernel
from epiclock.reads.cutsite.extension import BASES_PER_COST, CHEAPEST_GAP, find_gaps
from epiclock.reads.cutsite.planes import load_read
from epiclock.reads.cutsite.search import Reads, Scratch

MATCH, INSERTION, DELETION = range(3)


class Cigars(NamedTuple):
    """Arrays of reads x mates. `firsts` are leftmost bases, counted from the cut site's place."""

    firsts: Ints
    spans: Ints
    counts: Ints
    #: As in BAM: a size times 16, plus the operation.
    operations: Ints


def make_cigars(text: Ints, reads: Reads, anchors: Ints, mate_offsets: Ints, costs: Ints) -> Cigars:
    longest = int(reads.lengths.max(initial=0))
    gaps = np.empty((longest // BASES_PER_COST // CHEAPEST_GAP + 1, 2), dtype=np.int64)
    firsts, spans, counts = np.empty((3, *reads.lengths.shape), dtype=np.int64)
    cigars = Cigars(firsts, spans, counts, np.empty((*spans.shape, 2 * len(gaps)), dtype=np.int32))
    _trace(text, reads, anchors, mate_offsets, costs, Scratch.for_length(longest), gaps, cigars)
    return cigars


@kernel
def _trace(
    text: Ints,
    reads: Reads,
    anchors: Ints,
    mate_offsets: Ints,
    costs: Ints,
    scratch: Scratch,
    gaps: Ints,
    cigars: Cigars,
) -> None:
    read = scratch.mates[0]
    for row, anchor in enumerate(anchors):
        for mate in range(reads.lengths.shape[1]):
            length, offset, count = reads.lengths[row, mate], mate * mate_offsets[row], 0
            if costs[row] >= CHEAPEST_GAP:
                load_read(reads.planes, reads.anchors[row, mate], length, read)
                count = find_gaps(text, anchor, offset, read, length, scratch.cells, gaps)
            span = _operations(gaps[:count], length, anchor & 1, cigars.operations[row, mate])
            cigars.firsts[row, mate] = 1 - offset - span if anchor & 1 else offset
            cigars.spans[row, mate], cigars.counts[row, mate] = span, 2 * count + 1


@inlined
def _operations(gaps: Ints, length: int, bottom: int, operations: Ints) -> int:
    """Fill `operations` from the gaps, which come last first. Return the span on the genome."""
    at, direction = (0, 1) if bottom else (2 * len(gaps), -1)
    span = end = length
    for number in range(len(gaps)):
        behind, size = gaps[number, 0], gaps[number, 1]
        operations[at] = (end - behind) << 4 | MATCH
        operations[at + direction] = abs(size) << 4 | (DELETION if size > 0 else INSERTION)
        at, end, span = at + 2 * direction, behind + min(size, 0), span + size
    operations[at] = end << 4 | MATCH
    return span
