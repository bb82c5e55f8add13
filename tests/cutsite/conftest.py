import pysam
import pytest

from epiclock.io.genome import write_fasta
from epiclock.simulate.genome import simulate_genome


@pytest.fixture(scope="session")
def genome(tmp_path_factory):
    """300 kb with repeats and many CpG islands: its sequences and its file."""
    sequences = simulate_genome(300_000, seed=5, island_spacing=5000).sequences
    path = tmp_path_factory.mktemp("genome") / "genome.fa"
    write_fasta(path, sequences)
    return sequences, path


@pytest.fixture
def align(epiclock, tmp_path):
    """Align typed reads to a typed chromosome, and return the records by read name."""

    def run(chromosome, reads, *options, status=0):
        (tmp_path / "typed.fa").write_text(f">1 a comment\n{chromosome}\n")
        fastqs = []
        for mate in range(max(len(mates.split()) for mates in reads.values())):
            fastqs.append(tmp_path / f"typed_{mate}.fq")
            bases = {name: mates.split()[mate] for name, mates in reads.items()}
            fastqs[-1].write_text(
                "".join(f"@{n}\n{b}\n+\n{'I' * len(b)}\n" for n, b in bases.items())
            )
        arguments = "--fasta", tmp_path / "typed.fa", "--out", tmp_path / "typed.bam"
        epiclock("align", *fastqs, *arguments, *options, status=status)
        if status:
            return None
        with pysam.AlignmentFile(str(tmp_path / "typed.bam")) as bam:
            return {record.query_name + "/2" * record.is_read2: record for record in bam}

    return run
