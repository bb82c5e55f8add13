import shutil
from types import SimpleNamespace

import pytest

from founders.strains import NAMES, run_g2gtools, simulate_strains


@pytest.fixture(scope="session")
def strains(tmp_path_factory, epiclock):
    """Three founders, built by real g2gtools, with their panel."""
    if shutil.which("g2gtools") is None:
        pytest.skip("not installed: g2gtools")
    folder = tmp_path_factory.mktemp("strains")
    truth = simulate_strains(folder)
    fasta, prepared, genomes = folder / "genome.fa", folder / "prepared", folder / "genomes"
    epiclock("founders", "prepare", folder / "founders.vcf", "--fasta", fasta, "--out", prepared)
    for name in NAMES:
        run_g2gtools(prepared, name, genomes)
    epiclock("founders", "panel", genomes, "--fasta", fasta, "--out", folder / "panel")
    haplotypes = [truth.haplotype(bit) for bit in range(len(NAMES))]
    return SimpleNamespace(
        truth=truth, haplotypes=haplotypes, fasta=fasta, genomes=genomes, panel=folder / "panel"
    )
