"""The SNPs that a scan tests, as centred dosages, and the kinship that they give."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from epiclock.arrays import Floats, Ints
from epiclock.io.plink import MISSING, Genotypes

BLOCK_SNPS = 2048


@dataclass(frozen=True, eq=False)
class Markers:
    """Each SNP's mean and 1/n variance over the individuals with a call, and those without."""

    genotypes: Genotypes
    means: Floats
    variances: Floats
    missing: Ints

    @classmethod
    def common(cls, genotypes: Genotypes, frequency: float) -> Self:
        """The SNPs that vary, with a minor allele frequency above `frequency`."""
        one, two, missing = genotypes.tally()
        called = np.maximum(len(genotypes.individuals) - missing, 1)
        copies = one + 2 * two
        variances = ((one + 4 * two) * called - copies**2) / called**2
        kept = (np.minimum(copies, 2 * called - copies) / (2 * called) > frequency) & (
            variances > 0
        )
        return cls(genotypes.of_snps(kept), (copies / called)[kept], variances[kept], missing[kept])

    def __len__(self) -> int:
        return len(self.means)

    def centred(self, snps: Ints) -> Iterator[tuple[Ints, Floats]]:
        """Blocks of SNPs with their dosages. A missing call takes the SNP's mean, here zero."""
        for start in range(0, len(snps), BLOCK_SNPS):
            rows = snps[start : start + BLOCK_SNPS]
            copies = self.genotypes.copies(rows)
            dosages = copies.astype(np.float64)
            dosages -= self.means[rows, None]
            if self.missing[rows].any():
                np.putmask(dosages, copies == MISSING, 0)
            yield rows, dosages

    def kinship(self, snps: Ints, standardised: bool) -> Floats:
        """The mean cross-product of these SNPs: standardised (pyLMM) or centred (GEMMA)."""
        total = np.zeros((len(self.genotypes.individuals),) * 2)
        for rows, dosages in self.centred(snps):
            if standardised:
                dosages *= self.variances[rows, None] ** -0.5
            total += dosages.T @ dosages
        return total / len(snps)
