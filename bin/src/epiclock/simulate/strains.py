"""Genotypes of related inbred strains, each a mosaic of a few ancestors."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from epiclock.arrays import Bytes
from epiclock.io.plink import Genotypes, pack, write_plink

ANCESTORS, FAMILIES = 8, 4
SNPS_A_BLOCK = 12


@dataclass(frozen=True, eq=False)
class Panel:
    """`dosages` is strains by SNPs, copies of the first allele; `snps` has snp, chrom, pos."""

    strains: list[str]
    snps: pd.DataFrame
    dosages: Bytes

    def balanced_snp(self, chrom: str) -> int:
        """The SNP of a chromosome that splits the strains most evenly."""
        imbalance = np.abs(self.dosages.mean(axis=0) - 1)
        return int(np.argmin(np.where(self.snps["chrom"] == chrom, imbalance, np.inf)))

    def write(self, prefix: Path) -> None:
        snps = self.snps.assign(effect_allele="A", other_allele="G")
        write_plink(prefix, Genotypes(self.strains, snps, pack(self.dosages.T)))


def simulate_panel(
    rng: np.random.Generator, lengths: Mapping[str, int], strains: int, snps_a_chromosome: int
) -> Panel:
    """Strains of one family favour the same ancestors, which gives the panel its structure."""
    snps = pd.DataFrame(
        [
            (f"snp_{chrom}_{position}", chrom, position)
            for chrom, length in lengths.items()
            for position in np.sort(rng.choice(length, snps_a_chromosome, replace=False)) + 1
        ],
        columns=["snp", "chrom", "pos"],
    )
    alleles = rng.random((ANCESTORS, len(snps))) < rng.uniform(0.15, 0.85, len(snps))
    favoured = rng.dirichlet(np.ones(ANCESTORS), FAMILIES)
    dosages = np.empty((strains, len(snps)), dtype=np.uint8)
    for strain in range(strains):
        block = np.cumsum(rng.random(len(snps)) < 1 / SNPS_A_BLOCK)
        ancestor = rng.choice(ANCESTORS, block[-1] + 1, p=favoured[strain % FAMILIES])
        dosages[strain] = 2 * alleles[ancestor[block], np.arange(len(snps))]
    return Panel([f"SIM{number + 1:02}" for number in range(strains)], snps, dosages)
