from dataclasses import dataclass
from pathlib import Path

import pytest

from epiclock.io.genome import write_fasta
from epiclock.simulate.genome import simulate_genome
from epiclock.simulate.molecules import Library
from epiclock.simulate.reads import simulate_reads


@dataclass(frozen=True)
class SmallGenome:
    sequences: dict
    fasta: Path

    @property
    def lengths(self):
        return {name: len(sequence) for name, sequence in self.sequences.items()}

    def reads(self, count=600, seed=1, **library):
        return simulate_reads(self.sequences, 0.5, count, Library(**library), seed)


@pytest.fixture(scope="session")
def small_genome(tmp_path_factory):
    sequences = simulate_genome(150_000, seed=2, island_spacing=10_000).sequences
    fasta = tmp_path_factory.mktemp("genome") / "genome.fa"
    write_fasta(fasta, sequences)
    return SmallGenome(sequences, fasta)
