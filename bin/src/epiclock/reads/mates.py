"""Bring mates together, in bounded memory, whatever the order of the file."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from epiclock.arrays import Bools, Bytes, Ints
from epiclock.io.bam import Bam
from epiclock.jit import kernel
from epiclock.reads.alignments import Alignments, Rows, read_alignments
from epiclock.reads.buckets import temporary_buckets

MOST_WAITING = 50_000
BUCKET_BITS = 5
ALONE = -1


@dataclass(frozen=True, eq=False)
class Molecules:
    """Each row of `pairs` indexes `rows`: a read, then the mate that followed it or ALONE."""

    data: Bytes
    rows: Rows
    pairs: Ints
    #: How many more there were, before deduplication.
    duplicates: int = 0


def read_molecules(bam: Bam, extents: Ints) -> Iterator[Molecules]:
    """The single reads and pairs of a file. `extents` places each contig in the packed genome."""
    order_tells_mates = _flags_may_swap_mates(bam) and not _is_sorted(bam)
    for molecules in _join_mates(read_alignments(bam, extents)):
        if order_tells_mates:
            molecules.rows["mate"][molecules.pairs[molecules.pairs[:, 1] != ALONE]] = 1, 2
        yield molecules


def first_read_is_lost(bam: Bam) -> bool:
    """Whether sorting may have lost which read of a pair was sequenced first."""
    return _flags_may_swap_mates(bam) and _is_sorted(bam)


def _flags_may_swap_mates(bam: Bam) -> bool:
    """Bismark flags the read of the original strand as first, but writes read 1 first."""
    option = r'^@PG.*[ =](--|rrbs_)(non_?directional|pbat)(?=[\s"]|$)'
    return re.search(option, str(bam.header), re.MULTILINE) is not None


def _is_sorted(bam: Bam) -> bool:
    order = r"^@HD.*\t(SO:coordinate|SO:queryname|GO:query)"
    return re.search(order, str(bam.header), re.MULTILINE) is not None


def _join_mates(batches: Iterable[Alignments], depth: int = 0) -> Iterator[Molecules]:
    """Every alignment once. Reads that wait too long for a mate go to disk, grouped by name."""
    shift = 63 - BUCKET_BITS * (depth + 1)
    waiting = None
    with temporary_buckets() as buckets:

        def set_aside(reads: Alignments) -> None:
            bucket_of_read = reads.rows["key"] >> shift & (1 << BUCKET_BITS) - 1
            for bucket in np.unique(bucket_of_read).tolist():
                part = _subset(reads, bucket_of_read == bucket)
                buckets.add(bucket, part.data)
                buckets.add(bucket, part.rows)

        for batch in batches:
            reads = batch if waiting is None else _concatenate(waiting, batch)
            pairs, unmatched = _match(reads.rows)
            yield Molecules(reads.data, reads.rows, pairs)
            waiting = _subset(reads, unmatched) if unmatched.any() else None
            if waiting is not None and len(waiting.rows) > MOST_WAITING and shift >= 0:
                set_aside(waiting)
                waiting = None
        if waiting is not None and buckets.filled():
            set_aside(waiting)
        elif waiting is not None:
            alone = np.arange(len(waiting.rows))
            pairs = np.column_stack([alone, np.full_like(alone, ALONE)])
            yield Molecules(waiting.data, waiting.rows, pairs)
        for bucket in buckets.filled():
            arrays = buckets.take(bucket)
            yield from _join_mates((Alignments(data, next(arrays)) for data in arrays), depth + 1)


def _concatenate(left: Alignments, right: Alignments) -> Alignments:
    rows = np.concatenate([left.rows, right.rows], dtype=left.rows.dtype)
    for field in ("name", "cigar", "bases"):
        rows[field][len(left.rows) :] += len(left.data)
    return Alignments(np.concatenate([left.data, right.data]), rows)


def _subset(reads: Alignments, kept: Bools) -> Alignments:
    rows = reads.rows[kept]
    size = (rows["bases"] - rows["name"] + (rows["length"] + 1) // 2).sum()
    data = np.empty(size, dtype=np.uint8)
    _move(reads.data, rows, data)
    return Alignments(data, rows)


@kernel
def _move(data: Bytes, rows: Rows, moved: Bytes) -> None:
    """Copy each row's name, CIGAR and bases to `moved`, and point the row there."""
    at = 0
    for row in rows:
        shift = at - row["name"]
        for source in range(row["name"], row["bases"] + (row["length"] + 1) // 2):
            moved[np.uint64(at)] = data[np.uint64(source)]
            at += 1
        row["name"] += shift
        row["cigar"] += shift
        row["bases"] += shift


@kernel
def _match(rows: Rows) -> tuple[Ints, Bools]:
    """Single reads and whole pairs, and which rows still lack their mate."""
    pairs = np.empty((len(rows), 2), dtype=np.int64)
    unmatched = np.zeros(len(rows), dtype=np.bool_)
    slots = np.full(2 * len(rows) + 1, ALONE)
    count = 0
    for index in range(len(rows)):
        row = rows[index]
        if not row["mate"]:
            pairs[count, 0], pairs[count, 1] = index, ALONE
            count += 1
            continue
        slot = row["key"] % len(slots)
        while slots[slot] != ALONE:
            other = slots[slot]
            earlier = rows[other]
            if unmatched[other] and earlier["key"] == row["key"] and earlier["mate"] != row["mate"]:
                pairs[count, 0], pairs[count, 1] = other, index
                count += 1
                unmatched[other] = False
                break
            slot = (slot + 1) % len(slots)
        else:
            slots[slot] = index
            unmatched[index] = True
    return pairs[:count], unmatched
