"""Building the index of a genome, or of a panel of founders."""

import logging
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from epiclock.arrays import Ints
from epiclock.errors import InputError
from epiclock.io.genome import Reference
from epiclock.io.sites import POSITION_MASK
from epiclock.reads.cutsite.decoys import Lookalikes
from epiclock.reads.cutsite.enzymes import cut_sites, describe_enzymes
from epiclock.reads.cutsite.fragments import founder_fragments, reference_fragments
from epiclock.reads.cutsite.index import Index, Tables, checksum, file_checksum
from epiclock.reads.cutsite.planes import MARGIN
from epiclock.reads.cutsite.seeds import SEED_LENGTH, SEEDS, seed_table
from epiclock.reads.founders.panel import Panel

log = logging.getLogger(__name__)


def build_index(fasta: Path, enzyme_names: Sequence[str], panel: Panel | None = None) -> Index:
    names, enzymes = describe_enzymes(enzyme_names)
    reference = Reference(fasta)
    if panel:
        panel.require_reference(reference)
    parts = [
        founder_fragments(code, reference.sequence(name), enzymes, panel.founders)
        if panel
        else reference_fragments(code, reference.sequence(name), enzymes)
        for code, name in enumerate(reference.names)
    ]
    rows = np.cumsum([0, *(len(part.text) for part in parts)])
    sites = np.concatenate(
        [part.anchors + 128 * row for part, row in zip(parts, rows, strict=False)]
    )
    if not len(sites):
        raise InputError(f"{fasta} has no site of {', '.join(names)}. Check genome and enzyme.")
    # Sites by their place on the reference, where founders' sites are no decoys.
    taken = [2 * ((part.loci & POSITION_MASK) + MARGIN) + (part.anchors & 1) for part in parts]
    text = np.concatenate([part.text for part in parts])
    carriers = np.concatenate([part.carriers for part in parts]).astype(np.uint32)
    loci = np.concatenate([part.loci for part in parts])
    positions = np.concatenate([part.positions for part in parts]).astype(np.uint32)
    del parts

    spans = zip(rows, reference.lengths.values(), taken, strict=False)
    anchors = np.concatenate([sites, *_decoys(text, sites, enzymes, list(spans))])
    log.info(
        "%s fragment starts, and %s uncut copies.",
        *map("{:,}".format, (len(sites), len(anchors) - len(sites))),
    )
    tables = Tables(
        text, anchors, carriers, *seed_table(text, anchors, SEED_LENGTH, SEEDS), enzymes
    )
    for array in tables:
        # As when it is mapped from disk, so that the search is compiled once for both.
        array.flags.writeable = False
    own_contigs = {reference.names[name]: length for name, length in reference.lengths.items()}
    return Index(
        tables,
        loci,
        positions,
        names,
        panel.names if panel else [],
        panel.contigs() if panel else own_contigs,
        file_checksum(fasta),
        checksum(reference.sequence(name).data for name in reference.names),
    )


def _decoys(
    text: Ints, sites: Ints, enzymes: Ints, chromosomes: Sequence[tuple[int, int, Ints]]
) -> list[Ints]:
    """A chromosome is its first row of the text, its length, and the anchors of its sites."""
    lookalikes, found = Lookalikes(text, sites), []
    for row, length, taken in chromosomes:
        near = cut_sites(text[row : row + length // 64 + 4], enzymes, near=True)
        alike = lookalikes.among(near + 128 * row)
        found.append(alike[~np.isin(alike, taken + 128 * row, kind="sort")])
    return found
