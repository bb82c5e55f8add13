"""Aligning one block of reads: from FASTQ text to compressed BAM records."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from epiclock.arrays import Bools, Ints
from epiclock.io.bgzf import compress
from epiclock.io.fastq import BASES, NAME, Records
from epiclock.io.sites import POSITION_BITS
from epiclock.reads.cutsite.cigars import Cigars, make_cigars
from epiclock.reads.cutsite.index import Index
from epiclock.reads.cutsite.planes import MARGIN, pack
from epiclock.reads.cutsite.records import Lines, Places, encode
from epiclock.reads.cutsite.search import MOST_EFFORT, Found, Reads, find_sites
from epiclock.reads.founders.rule import NO_HIT, PLACED, UNPLACED, Hits, choose_founders


@dataclass(frozen=True, eq=False)
class Aligned:
    mates: Sequence[Records]
    bam: bytes
    fates: Ints
    #: How many reads begin as the enzyme's do, or fit a cut site despite an error there.
    anchored: int


class BlockAligner:
    def __init__(self, index: Index, allowed: int) -> None:
        """`allowed` has a bit for each founder to align to."""
        self._index, self._allowed = index, allowed
        self._founders = max(len(index.founders), 1)
        self._lengths = np.array(list(index.contigs.values()))

    def __call__(self, mates: Sequence[Records]) -> Aligned:
        lines, reads = _load(mates)
        found = find_sites(self._index.tables, reads, self._founders, self._allowed)
        choice = choose_founders(self._hits(found, reads.lengths[:, 0]))
        rows = np.flatnonzero(choice.fate == PLACED)
        winners = rows, choice.founder[rows]
        places = self._places(found.sites[winners], choice.founder[rows], choice.tied[rows])
        lines = Lines(lines.text, lines.starts[rows], lines.name_lengths[rows])
        reads = Reads(reads.planes, reads.anchors[rows], reads.lengths[rows])

        text, costs = self._index.tables.text, found.results["cost"][rows]
        cigars = make_cigars(text, reads, places.anchors, found.mate_offsets[winners], costs)
        overhangs = self._run_off_their_contig(places, cigars)
        choice.fate[rows[overhangs]], places.contigs[overhangs] = UNPLACED, -1
        bam = compress(encode(text, lines, reads, places, cigars))
        anchored = found.results["exact_motif"] | (choice.fate != UNPLACED)
        return Aligned(mates, bam, choice.fate, int(anchored.sum()))

    def _places(self, sites: Ints, founders: Ints, tied: Ints) -> Places:
        index, chromosomes = self._index, len(self._lengths) // self._founders
        return Places(
            anchors=index.tables.anchors[sites],
            contigs=founders * chromosomes + (index.loci[sites] >> POSITION_BITS),
            positions=index.positions[sites, founders].astype(np.int64),
            tied=tied * bool(index.founders),
        )

    def _run_off_their_contig(self, places: Places, cigars: Cigars) -> Bools:
        starts = places.positions[:, None] + cigars.firsts
        outside = (starts < 0) | (starts + cigars.spans > self._lengths[places.contigs, None])
        return np.asarray(outside.any(axis=1))

    def _hits(self, found: Found, lengths: Ints) -> Hits:
        """A search that gave up has none. A decoy repeats the read in every founder."""
        results, bits = found.results, np.arange(self._founders)[:, None]
        placed = (results["founders"] >> bits & 1).astype(bool) & (results["effort"] <= MOST_EFFORT)
        loci = self._index.loci[found.sites.T]
        return Hits(
            distance=np.where(placed, results["cost"], NO_HIT),
            first=loci,
            last=loci + lengths,
            bottom=(self._index.tables.anchors[found.sites.T] & 1).astype(bool),
            repeated=(results["repeated"] >> bits & 1).astype(bool) | results["decoy"],
        )


def _load(mates: Sequence[Records]) -> tuple[Lines, Reads]:
    """Both mates in one text. Read 2 is anchored at its last base, to be read backwards."""
    text = np.concatenate([mate.text for mate in mates]) if len(mates) == 2 else mates[0].text
    starts = np.stack([mate.starts for mate in mates], axis=1)
    starts[:, 1:] += len(mates[0].text)
    lengths = np.column_stack([mate.lengths for mate in mates])
    anchors = 2 * (starts[:, :, BASES] + MARGIN)
    anchors[:, 1:] += 2 * lengths[:, 1:] - 1
    name_lengths = mates[0].ends[:, NAME] - mates[0].starts[:, NAME] - 1
    return Lines(text, starts, name_lengths), Reads(pack(text), anchors, lengths)
