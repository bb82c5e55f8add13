"""One value a gene: the mean score of the peaks, or methylation of the CpGs, in its body."""

from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from epiclock.arrays import Floats, Ints
from epiclock.io.counts import Counts
from epiclock.io.peaks import Peaks
from epiclock.io.sites import POSITION_BITS
from epiclock.jit import kernel


class GeneBodies:
    """Genes from a frame of chrom, start and end, which are 1-based and inclusive."""

    def __init__(self, bodies: pd.DataFrame) -> None:
        self.codes, self.chromosomes = pd.factorize(bodies["chrom"])
        self.starts = bodies["start"].to_numpy(np.int64) - 1
        self.ends = bodies["end"].to_numpy(np.int64)

    def peak_signal(self, peaks: Peaks) -> tuple[Floats, int]:
        """Each gene's mean score, 0 without a peak, and the number of overlaps."""
        offsets = peaks.codes.astype(np.int64) << POSITION_BITS
        order = np.argsort(offsets + peaks.starts, kind="stable")
        starts, ends = (offsets + peaks.starts)[order], (offsets + peaks.ends)[order]
        total, count = self._sums(peaks.chromosomes, starts, ends, peaks.scores[order])
        return total / np.maximum(count, 1), int(count.sum())

    def methylation_signal(
        self, chunks: Iterable[Counts], min_depth: int = 1, min_cpgs: int = 1
    ) -> tuple[Floats, int]:
        """Each gene's mean fraction, NaN with too few CpGs, and the number of overlaps."""
        sums = np.zeros((2, len(self.codes)))
        for chunk in chunks:
            deep = chunk[chunk.total >= min_depth] if min_depth > 1 else chunk
            keys = deep.sites.keys
            sums += self._sums(deep.sites.chromosomes, keys - 1, keys, deep.methylated / deep.total)
        total, count = sums
        count[count < min_cpgs] = 0
        return total / np.where(count > 0, count, np.nan), int(count.sum())

    def _sums(self, chromosomes: Sequence[str], starts: Ints, ends: Ints, values: Floats) -> Floats:
        """The sum and number of values in each gene, from half-open intervals sorted by start."""
        index = {name: code for code, name in enumerate(chromosomes)}
        codes = np.array([index.get(name, -1) for name in self.chromosomes])[self.codes]
        genes = np.flatnonzero(codes >= 0)
        offsets = codes[genes].astype(np.int64) << POSITION_BITS
        gene_starts = offsets + self.starts[genes]
        first = np.searchsorted(np.maximum.accumulate(ends), gene_starts, "right")
        last = np.searchsorted(starts, offsets + self.ends[genes])
        sums = np.zeros((2, len(codes)))
        sums[:, genes] = _range_sums(first, last, gene_starts, ends, values)
        return sums


@kernel
def _range_sums(first: Ints, last: Ints, gene_starts: Ints, ends: Ints, values: Floats) -> Floats:
    # Differences of running sums would be shorter, but lose digits along a chromosome.
    sums = np.zeros((2, len(first)))
    for gene in range(len(first)):
        total = count = 0.0
        for row in range(first[gene], last[gene]):
            if ends[row] > gene_starts[gene]:
                total += values[row]
                count += 1
        sums[0, gene], sums[1, gene] = total, count
    return sums
