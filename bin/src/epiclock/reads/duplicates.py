"""Find PCR duplicates over a whole run, sorting on disk so that memory stays small."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from zlib import crc32

import numpy as np

from epiclock.arrays import Bytes, Ints
from epiclock.errors import InputError
from epiclock.reads.alignments import HASH_FACTOR, Rows
from epiclock.reads.buckets import Buckets, temporary_buckets
from epiclock.reads.mates import ALONE, Molecules

BUCKETS = 128
MOST_HELD = 4_000_000
# Bismark joins the FASTQ comment to the name, and Illumina's ends in the sample's index.
COMMENT_AT_END = re.compile(rb"_[1-4]:[YN]:\d+:[^:_]*$")
UMI_AT_END = re.compile(rb".*[:_]([ACGTN][ACGTN+-]{3,})(?:/[12])?")
FEWEST_READS_TO_JUDGE_UMIS = 200


def find_duplicates(batches: Iterable[Molecules], umi: bool, source: str) -> Bytes:
    """A bit a molecule, in the order given: set if an earlier one has its ends, strand and UMI."""
    with temporary_buckets() as buckets:
        held: list[Ints] = []
        count = stored = 0
        for molecules in batches:
            keys = _position_keys(molecules)
            held.append(_mix(keys, _umi_codes(molecules, source, judge=not count)) if umi else keys)
            count += len(keys)
            if count - stored >= MOST_HELD:
                _set_aside(buckets, np.concatenate(held), stored)
                held, stored = [], count
        if held:
            _set_aside(buckets, np.concatenate(held), stored)
        bits = np.zeros(count // 8 + 1, dtype=np.uint8)
        for bucket in buckets.filled():
            keys, ordinals = np.concatenate(list(buckets.take(bucket)), axis=1)
            repeats = np.delete(ordinals, np.unique(keys, return_index=True)[1])
            np.bitwise_or.at(bits, repeats >> 3, (1 << (repeats & 7)).astype(np.uint8))
    return bits


def without_duplicates(batches: Iterable[Molecules], duplicates: Bytes) -> Iterator[Molecules]:
    """The batches that `find_duplicates` was given, less the molecules that it marked."""
    count = 0
    for molecules in batches:
        ordinals = count + np.arange(len(molecules.pairs))
        count += len(ordinals)
        kept = duplicates[ordinals >> 3] >> (ordinals & 7) & 1 == 0
        kept |= molecules.rows["start"][molecules.pairs[:, 0]] < 0
        yield replace(molecules, pairs=molecules.pairs[kept], duplicates=int((~kept).sum()))


def _set_aside(buckets: Buckets, keys: Ints, first_ordinal: int) -> None:
    bucket_of_key = (keys % BUCKETS).astype(np.uint8)
    order = np.argsort(bucket_of_key, kind="stable")
    bounds = np.searchsorted(bucket_of_key[order], np.arange(1, BUCKETS))
    for bucket, members in enumerate(np.split(order, bounds)):
        if len(members):
            buckets.add(bucket, np.stack([keys[members], members + first_ordinal]))


def _position_keys(molecules: Molecules) -> Ints:
    """A hash of the strand and 5' end of each read, which trimming does not move."""
    ends = _five_prime_ends(molecules.rows)
    first, second = molecules.pairs.T
    one, other = ends[first], np.where(second == ALONE, -1, ends[second])
    return _mix(_mix(np.zeros_like(one), np.maximum(one, other)), np.minimum(one, other))


def _five_prime_ends(rows: Rows) -> Ints:
    bottom, complementary = rows["bottom"], rows["complementary"]
    ends = np.where(bottom != complementary, rows["end"], rows["start"])
    with_strand: Ints = ends << 2 | bottom << 1 | complementary
    return with_strand


def _mix(keys: Ints, values: Ints) -> Ints:
    keys = (keys + values) * HASH_FACTOR
    return keys ^ keys >> 32


def _umi_codes(molecules: Molecules, source: str, judge: bool) -> Ints:
    rows, data = molecules.rows[molecules.pairs[:, 0]], molecules.data.tobytes()
    spans = zip(rows["name"].tolist(), (rows["cigar"] - 1).tolist(), strict=True)
    umis = [_umi(data[start:stop], source) for start, stop in spans]
    codes = np.array(list(map(crc32, umis)), dtype=np.int64)
    if judge and len(codes) >= FEWEST_READS_TO_JUDGE_UMIS:
        _, examples, reads = np.unique(codes, return_index=True, return_counts=True)
        alike = codes == codes[examples[reads.argmax()]]
        if alike.mean() > 0.5 and len(np.unique(rows["start"][alike])) > 10:
            raise InputError(
                f"{source}: most read names end in {umis[examples[reads.argmax()]].decode()}, "
                "which is a sample index and no UMI. Put the UMI last in each name, or do not ask "
                "for UMI deduplication."
            )
    return codes


def _umi(name: bytes, source: str) -> bytes:
    found = UMI_AT_END.fullmatch(COMMENT_AT_END.sub(b"", name))
    if found is None:
        raise InputError(
            f"{source}: the name of read {name.decode(errors='replace')} does not end in a UMI, "
            "as in name:ACGTAC or name_ACGTAC. Add it, or do not ask for UMI deduplication."
        )
    return found[1]
