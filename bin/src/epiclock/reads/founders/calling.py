"""Counts on the reference from selected reads: call on each founder, lift, and combine."""

import logging
import tempfile
from collections import Counter
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

import numpy as np

from epiclock.arrays import Bools, Bytes, Ints
from epiclock.errors import InputError
from epiclock.io.bam import Bam, open_bam
from epiclock.io.bgzf import bam_file, compress
from epiclock.io.counts import BOTTOM, Counts, sum_counts
from epiclock.io.genome import Reference
from epiclock.io.sites import POSITION_BITS, POSITION_MASK
from epiclock.reads.alignments import Alignments, read_alignments
from epiclock.reads.caller import CallOptions, call_methylation
from epiclock.reads.founders.panel import TIED_TAG, FounderGenome, Panel
from epiclock.reads.founders.shares import expected_reads
from epiclock.reads.founders.withhold import Withholder

FIXED_FIELDS = 36

log = logging.getLogger(__name__)


def call_on_founders(
    bams: Sequence[Bam],
    panel: Panel,
    reference: Reference,
    build: str,
    options: CallOptions,
    max_lift_loss: float,
) -> Counts:
    """One run's counts, with its founders' reads and its losses in the tallies."""
    panel.require_reference(reference)
    withholder = Withholder(panel)
    parts = []
    with tempfile.TemporaryDirectory(prefix="epiclock-") as scratch:
        paths = [Path(scratch, f"{name}.bam") for name in panel.names]
        ties = _split_by_founder(bams, panel, withholder, paths)
        winners = {(tied & -tied).bit_length() - 1 for tied in ties}
        for bit in sorted(winners or {0}):
            genome = FounderGenome(panel, panel.founders[bit], reference)
            own = replace(open_bam(paths[bit]), name=bams[0].name)
            parts.append(_lift(call_methylation([own], genome, build, options), panel, bit))
    lifted = sum_counts(parts)
    calls = lifted.tallies["calls"]
    unlifted = calls - int(lifted.total.sum())
    if unlifted > max_lift_loss * calls:
        raise InputError(
            f"{bams[0].name}: {unlifted:,} of {calls:,} calls ({unlifted / calls:.1%}) are at CpGs "
            f"that have no place on the reference, above the limit of {max_lift_loss:.1%}. Check "
            "the founders' variants, or raise --max-lift-loss."
        )
    counts = lifted[withholder.trusted(*_cpgs(lifted, panel), lifted.total)]
    reads = dict(zip(panel.names, expected_reads(ties, len(panel.names)), strict=True))
    figures = {
        "reads": {name: count for name, value in reads.items() if (count := round(value))},
        "calls": calls,
        "unlifted_calls": unlifted,
        "withheld_calls": withholder.blanked + int(lifted.total.sum() - counts.total.sum()),
    }
    log.info(
        "Reads by founder: %s. %d of %d calls did not lift.", figures["reads"], unlifted, calls
    )
    return replace(counts, tallies=counts.tallies | {"founders": figures})


def _split_by_founder(
    bams: Sequence[Bam], panel: Panel, withholder: Withholder, paths: Sequence[Path]
) -> Counter[int]:
    """Write each founder's reads, with doubtful calls blanked. Count the sets of tied founders."""
    contigs = panel.contigs()
    extents = np.column_stack([np.arange(len(contigs)) << POSITION_BITS, list(contigs.values())])
    lines = [line for line in str(bams[0].header).splitlines() if line.startswith(("@HD", "@PG"))]
    ties: Counter[int] = Counter()
    with ExitStack() as stack:
        files = [
            stack.enter_context(bam_file(path, panel.founder_lengths(founder), lines))
            for path, founder in zip(paths, panel.founders, strict=True)
        ]
        for bam in bams:
            if [*zip(bam.header.references, bam.header.lengths, strict=True)] != [*contigs.items()]:
                raise _not_selected(bam)
            for reads in read_alignments(bam, extents):
                starts, ends, tied = _records(bam, reads)
                withholder.blank(reads, tied)
                sets, sizes = np.unique(tied[reads.rows["mate"] < 2], return_counts=True)
                ties.update(dict(zip(sets.tolist(), sizes.tolist(), strict=True)))
                founders, codes = np.divmod(
                    reads.rows["start"] >> POSITION_BITS, len(panel.lengths)
                )
                _words(reads.data)[starts + 4] = codes
                _words(reads.data)[starts + 24] = np.where(reads.rows["mate"], codes, -1)
                for bit in np.unique(founders):
                    own = founders == bit
                    files[bit].write(compress(_gather(reads.data, starts[own], ends[own])))
    return ties


def _words(data: Bytes) -> Ints:
    """The 32-bit integer that starts at each byte."""
    return np.ndarray(max(len(data) - 3, 0), "<u4", data.data, strides=(1,))


def _records(bam: Bam, reads: Alignments) -> tuple[Ints, Ints, Ints]:
    """Where each record starts and ends, and its tied founders, which are its last tag."""
    words = _words(reads.data)
    starts = reads.rows["name"] - FIXED_FIELDS
    ends = starts + 4 + words[starts]
    if np.any(words[ends - 8] >> 8 != int.from_bytes(f"{TIED_TAG}I".encode(), "little")):
        raise _not_selected(bam)
    return starts, ends, words[ends - 4].astype(np.int64)


def _gather(data: Bytes, starts: Ints, ends: Ints) -> bytes:
    view = data.data
    return b"".join([view[a:b] for a, b in zip(starts.tolist(), ends.tolist(), strict=True)])


def _not_selected(bam: Bam) -> InputError:
    return InputError(
        f"{bam.name} does not hold reads that were selected with this panel. "
        "Give what `epiclock founders select` or `epiclock align` wrote with it."
    )


def _cpgs(counts: Counts, panel: Panel) -> tuple[Ints, Bools]:
    """The 0-based key of each row's CpG, and whether the row is its bottom strand."""
    bottom = counts.strand == BOTTOM
    return counts.sites.keys_in(list(panel.lengths)) - 1 - bottom, bottom


def _lift(counts: Counts, panel: Panel, bit: int) -> Counts:
    own, bottom = _cpgs(counts, panel)
    cpgs, lifts = panel.founders[bit].liftover.lift_cpgs(own)
    kept = lifts & ~np.isin(cpgs, panel.cpgs[panel.carriers == 0])
    keys = (cpgs + 1 + bottom)[kept]
    return Counts.from_rows(
        list(panel.lengths),
        keys >> POSITION_BITS,
        keys & POSITION_MASK,
        counts.strand[kept],
        counts.methylated[kept],
        counts.total[kept],
        counts.genome,
        counts.tallies,
    )
