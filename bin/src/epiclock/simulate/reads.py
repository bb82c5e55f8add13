"""Bisulfite reads from any sequences, with where each came from and what it truly shows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view
from xopen import xopen

from epiclock.arrays import Bools, Bytes, Floats, Ints
from epiclock.io.counts import Counts
from epiclock.io.files import whole_file
from epiclock.simulate.genome import (
    BASES,
    C,
    Sequences,
    T,
    random_places,
    reverse_complement,
    substitute,
)
from epiclock.simulate.molecules import Library, Molecules, Strands, draw_molecules

ADAPTER_1 = b"AGATCGGAAGAGCACACGTCTGAACTCCAGTCACATCACGATCTCGTATGCCGTCTTCTGCTTG"
ADAPTER_2 = b"AGATCGGAAGAGCGTCGTGTAGGGAAAGAGTGTAGATCTCGGTGGTCGCCGTATCATT"
NUGEN_ADAPTER_2 = b"AAATCAAAAAAACATCATATAAAAAAAAAATATAAATCTCAATAATCACCATATCATT"
GOOD_QUALITY, POOR_QUALITY = b"F,"
MOST_DIVERSITY_BASES = 3
CHUNK = 20_000


@dataclass(frozen=True, eq=False)
class Reads:
    """`bases` and `qualities` are mates x reads x read length, in ASCII.

    `origin` has a row a read or pair: chrom; start and end of the whole insert (0-based, half open,
    fill-in included); strand, the one that was converted (1 top, -1 bottom); complementary, where
    read 1 is of that strand's PCR copy; and molecule, which PCR duplicates share.

    `calls` has a row for each CpG cytosine that a molecule's reads reach, after conversion and
    before sequencing errors, the fill-in never: molecule, chrom, pos (1-based), strand, offset
    (from the 5' end of the converted insert) and methylated.
    """

    bases: Bytes
    qualities: Bytes
    umis: Bytes
    origin: pd.DataFrame
    calls: pd.DataFrame

    def __len__(self) -> int:
        return len(self.origin)

    def counts(self, kept: Bools | slice = slice(None), genome: str = "mm10") -> Counts:
        """The true counts, of all `calls` or some: mates once, and each molecule once."""
        calls = self.calls[kept]
        chrom = calls["chrom"].cat
        positions, strand, methylated = (
            calls[name].to_numpy() for name in ("pos", "strand", "methylated")
        )
        once = np.ones(len(calls), dtype=np.uint32)
        return Counts.from_rows(
            list(chrom.categories),
            chrom.codes.to_numpy(),
            positions,
            strand,
            methylated,
            once,
            genome,
        )


def simulate_reads(
    sequences: Sequences,
    levels: Mapping[str, Floats] | float,
    count: int,
    library: Library | None = None,
    seed: int | np.random.Generator = 1,
) -> Reads:
    """`count` reads or pairs. `levels` has one level for each of a sequence's `cpg_positions`."""
    library, rng = library or Library(), np.random.default_rng(seed)
    strands = Strands.of(sequences, levels)
    distinct = max(1, round(count * (1 - library.duplicates)))
    molecules = draw_molecules(rng, strands, library, distinct)
    chunks = [
        _sequence(rng, strands, library, molecules[first : first + CHUNK])
        for first in range(0, distinct, CHUNK)
    ]
    of_read = np.r_[np.arange(distinct), rng.integers(distinct, size=count - distinct)]
    bases = np.concatenate([mates for mates, _ in chunks], axis=1).take(of_read, axis=1)
    qualities = _add_errors(rng, bases, library)
    umis = BASES[rng.integers(4, size=(distinct, library.umi_length))][of_read]
    origin = _origin(strands, molecules).iloc[of_read].reset_index(drop=True)
    calls = pd.concat([calls for _, calls in chunks], ignore_index=True)
    return Reads(bases, qualities, umis, origin, calls)


def _windows(rows: Bytes, starts: Ints, width: int) -> Bytes:
    """`width` bases of each row, from that row's own start."""
    return np.asarray(sliding_window_view(rows, width, axis=1)[np.arange(len(rows)), starts])


def _sequence(
    rng: np.random.Generator, strands: Strands, library: Library, molecules: Molecules
) -> tuple[Bytes, pd.DataFrame]:
    """Error-free reads of these molecules, and the calls that they hold."""
    lengths, size = molecules.length, library.read_length
    inserts, row, offset, methylated = _convert(rng, strands, library, molecules)
    nugen = library.kind == "nugen"
    diversity = rng.integers(MOST_DIVERSITY_BASES * nugen + 1, size=(2, len(lengths)))
    # The margins are wide enough for any read to start at either end of the shortest insert.
    margin = size + MOST_DIVERSITY_BASES
    padded = np.pad(inserts, ((0, 0), (margin, margin)))
    if nugen:
        _add_diversity(rng, padded, margin, margin + lengths)
    ends = [_windows(padded, margin - diversity[0], size)]
    flipped = molecules.complementary
    if library.paired or flipped.any():
        last = margin + lengths + diversity[1]
        ends.append(reverse_complement(_windows(padded, last - size, size)))
        ends[0][flipped], ends[1][flipped] = ends[1][flipped], ends[0][flipped]
    adapters = [ADAPTER_1, NUGEN_ADAPTER_2 if nugen else ADAPTER_2][: 1 + library.paired]
    mates = [
        _run_into(adapter, end, lengths + diversity.sum(axis=0))
        for adapter, end in zip(adapters, ends, strict=False)
    ]
    seen_first = (offset < size - diversity[0, row]) & (library.paired | ~flipped[row])
    seen_last = (lengths[row] - offset <= size - diversity[1, row]) & (
        library.paired | flipped[row]
    )
    seen = seen_first | seen_last
    calls = strands.locate(molecules.start[row[seen]] + offset[seen]).assign(
        molecule=molecules.number[row[seen]], offset=offset[seen], methylated=methylated[seen]
    )
    return np.stack(mates), calls


def _convert(
    rng: np.random.Generator, strands: Strands, library: Library, molecules: Molecules
) -> tuple[Bytes, Ints, Ints, Bools]:
    """The inserts after bisulfite, and the row, offset and state of each true CpG cytosine."""
    original = sliding_window_view(strands.bases, int(molecules.length.max()))[molecules.start]
    inserts = original + (original == C) * np.uint8(T - C)
    spared = random_places(rng, inserts.size, 1 - library.conversion)
    inserts.flat[spared] = original.flat[spared]
    natural = molecules.length - 2 * molecules.filled_in
    first, last = np.searchsorted(strands.cpgs, [molecules.start, molecules.start + natural])
    row = np.repeat(np.arange(len(inserts)), last - first)
    cpg = np.arange(len(row)) + (last - np.cumsum(last - first))[row]
    offset = strands.cpgs[cpg] - molecules.start[row]
    protected = rng.random(len(row)) < strands.levels[cpg]
    inserts[row[protected], offset[protected]] = C
    if library.methylated_fill_in or library.kind == "nugen":
        inserts[molecules.filled_in, natural[molecules.filled_in]] = C
    return inserts, row, offset, inserts[row, offset] == C


def _add_diversity(rng: np.random.Generator, padded: Bytes, start: int, ends: Ints) -> None:
    """Put RDD before each insert, as read from either end. A read keeps the last 0 to 3 bases."""
    choices = np.frombuffer(b"AGT", dtype=np.uint8)
    before, after = choices[rng.integers([2, 3, 3], size=(2, len(padded), MOST_DIVERSITY_BASES))]
    padded[:, start - MOST_DIVERSITY_BASES : start] = before
    columns = ends[:, None] + np.arange(MOST_DIVERSITY_BASES)
    np.put_along_axis(padded, columns, reverse_complement(after), axis=1)


def _run_into(adapter: bytes, reads: Bytes, lengths: Ints) -> Bytes:
    """Reads that go on into the adapter where their template ends."""
    size = reads.shape[1]
    tail = np.frombuffer(bytes(size) + adapter.ljust(size, b"A"), dtype=np.uint8)
    tails = sliding_window_view(tail, size)[size - np.minimum(lengths, size)]
    return np.where(tails > 0, tails, reads)


def _add_errors(rng: np.random.Generator, bases: Bytes, library: Library) -> Bytes:
    """Spoil `bases` in place, and return qualities, which give away half of the substitutions."""
    reads = bases.reshape(-1, library.read_length)
    rows, places = np.divmod(random_places(rng, reads.size, library.indel_rate), reads.shape[1])
    columns = np.arange(reads.shape[1])
    slipped = columns + (columns > places[:, None]) * rng.choice([-1, 1], (len(rows), 1))
    reads[rows] = reads[rows[:, None], np.minimum(slipped, columns[-1])]
    qualities = np.full_like(bases, GOOD_QUALITY)
    qualities.flat[substitute(rng, bases, library.error_rate)[::2]] = POOR_QUALITY
    return qualities


def _origin(strands: Strands, molecules: Molecules) -> pd.DataFrame:
    first = strands.locate(molecules.start)
    start = first["pos"] - np.where(first["strand"] > 0, 1, molecules.length)
    return first.assign(
        start=start,
        end=start + molecules.length,
        complementary=molecules.complementary,
        molecule=molecules.number,
    )[["chrom", "start", "end", "strand", "complementary", "molecule"]]


def write_fastq(paths: Sequence[Path], *parts: Reads) -> None:
    """A file a mate, gzipped if so named.

    Reads are named r000000000, r000000001, ... through all parts, then `:UMI` if they have one.
    """
    for mate, path in enumerate(paths):
        with whole_file(path) as scratch, xopen(scratch, "wb", compresslevel=1, threads=0) as fastq:
            first = 0
            for reads in parts:
                fastq.write(_records(reads, mate, first).data)
                first += len(reads)


def _records(reads: Reads, mate: int, first: int) -> Bytes:
    def text(fixed: bytes) -> Bytes:
        return np.broadcast_to(np.frombuffer(fixed, dtype=np.uint8), (len(reads), len(fixed)))

    numbers = np.arange(first, first + len(reads), dtype=np.uint32)[:, None]
    digits = (numbers // 10 ** np.arange(9, dtype=np.uint32)[::-1] % 10).astype(np.uint8) + ord("0")
    name = [text(b"@r"), digits, text(b":" if reads.umis.size else b""), reads.umis, text(b"\n")]
    body = [reads.bases[mate], text(b"\n+\n"), reads.qualities[mate], text(b"\n")]
    return np.hstack(name + body).ravel()
