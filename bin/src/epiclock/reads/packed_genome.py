"""The chromosomes that a BAM file names, end to end at two bits a base, and their CpGs."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from epiclock.arrays import Bytes, Ints
from epiclock.errors import InputError
from epiclock.io.bam import Bam
from epiclock.io.chromosomes import canonical_chromosome
from epiclock.io.genome import cpg_positions

# Blank bases around each chromosome, so that looking beside a read needs no bounds check.
MARGIN = 8
BLOCK_BASES = 1 << 17
# Multiplying by this brings the low two bits of four bytes together in the highest.
GATHER_CODES = 0x01041040


class Genome(Protocol):
    @property
    def names(self) -> Collection[str]: ...

    def sequence(self, name: str) -> Bytes: ...


@dataclass(frozen=True, eq=False)
class PackedGenome:
    """A place is a 0-based index into `bases`: a chromosome's start plus a position on it."""

    starts: dict[str, int]
    lengths: dict[str, int]
    #: A, C, G and T are 0 to 3.
    bases: Bytes
    #: The place of each CpG's top-strand C, and last a place beyond every read.
    cpgs: Ints

    def extents(self, bam: Bam) -> Ints:
        """The start and length of each contig in the header; -1 for one that is not here."""
        names = _chromosome_names(bam, self.starts)
        return np.array([(self.starts.get(name, -1), self.lengths.get(name, -1)) for name in names])

    def locate(self, places: Ints) -> tuple[Ints, Ints]:
        """Each place as an index into `starts` and a 1-based position."""
        starts = np.array(list(self.starts.values()))
        codes = np.searchsorted(starts, places, side="right") - 1
        return codes, places - starts[codes] + 1


def pack_genome(genome: Genome, bams: Sequence[Bam]) -> PackedGenome:
    """Load what the BAM files refer to, and refuse one whose header describes another genome."""
    lengths: dict[str, int] = {}
    for bam in bams:
        for name, length in _shared_lengths(genome, bam).items():
            _require_length(bam, name, length, lengths.setdefault(name, length))
    starts, size = {}, MARGIN
    for name, length in lengths.items():
        starts[name] = size
        size += length + -length % 4 + MARGIN
    bases = np.zeros(size // 4, dtype=np.uint8)
    cpgs: list[Ints] = []
    for name, start in starts.items():
        sequence = genome.sequence(name)
        _require_length(bams[0], name, lengths[name], len(sequence))
        cpgs += (positions + start for positions in _pack(sequence, bases[start // 4 :]))
    return PackedGenome(starts, lengths, bases, np.concatenate([*cpgs, [size]]))


def _chromosome_names(bam: Bam, known: Collection[str]) -> list[str]:
    # BS_Seeker2 rewrites punctuation in names.
    rewritten = {re.sub(r"[^A-Za-z0-9.]", "_", name): name for name in known}
    names = map(canonical_chromosome, bam.header.references)
    return [name if name in known else rewritten.get(name, name) for name in names]


def _shared_lengths(genome: Genome, bam: Bam) -> dict[str, int]:
    contigs = zip(_chromosome_names(bam, genome.names), bam.header.lengths, strict=True)
    shared = {name: length for name, length in contigs if name in genome.names}
    if not shared:
        raise another_genome(
            bam,
            f"it names {', '.join(bam.header.references[:3])}, "
            f"and the FASTA {', '.join(list(genome.names)[:3])}",
        )
    return shared


def _require_length(bam: Bam, name: str, found: int, expected: int) -> None:
    if found != expected:
        raise another_genome(bam, f"its {name} has {found:,} bases, not {expected:,}")


def another_genome(bam: Bam, evidence: str) -> InputError:
    return InputError(
        f"{bam.name} was aligned to another genome: {evidence}. "
        "Give --fasta the genome that the reads were aligned to."
    )


def _pack(sequence: Bytes, packed: Bytes) -> Iterator[Ints]:
    """Fill `packed`, four bases a byte from the low bits up, and yield the CpGs' positions."""
    for start in range(0, len(sequence), BLOCK_BASES):
        block = sequence[start : start + BLOCK_BASES]
        codes = np.zeros(len(block) + -len(block) % 4, dtype=np.uint8)
        # Any other letter is stored as A, which is never called.
        for code, base in enumerate(b"CGT", 1):
            codes[: len(block)] += (block == base).view(np.uint8) * code
        packed[start // 4 :][: len(codes) // 4] = codes.view("<u4") * GATHER_CODES >> 24
        yield cpg_positions(sequence[start : start + BLOCK_BASES + 1]) + start
