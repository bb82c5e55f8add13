import re
import subprocess
from collections import Counter

import dnaio
import numpy as np
import pysam
import pytest
from Bio.Seq import reverse_complement
from hypothesis import given
from hypothesis import strategies as st

from epiclock.errors import InputError
from epiclock.io.genome import cpg_positions, write_fasta
from epiclock.simulate.genome import simulate_genome
from epiclock.simulate.molecules import KINDS, Library
from epiclock.simulate.reads import simulate_reads, write_fastq
from support import needs

GENOME = simulate_genome(150_000, 3, seed=3, island_spacing=10_000)
TEXT = {name: bases.tobytes().decode() for name, bases in GENOME.sequences.items()}
CLEAN = {"conversion": 1.0, "error_rate": 0.0}


def texts(reads, mate=0):
    return [bases.tobytes().decode() for bases in reads.bases[mate]]


def inserts(reads):
    for chrom, start, end, strand in reads.origin[["chrom", "start", "end", "strand"]].to_numpy():
        insert = TEXT[chrom][start:end]
        yield insert if strand == 1 else reverse_complement(insert)


def test_islands_are_rich_in_cpgs_and_young_repeats_are_alike():
    def pieces(kind):
        features = GENOME.features[GENOME.features["kind"] == kind]
        return [TEXT[chrom][start:end] for chrom, start, end, _ in features.to_numpy()]

    def identity(kind):
        first, second = pieces(kind)[:2]
        strands = second, reverse_complement(second)
        return max(np.mean([a == b for a, b in zip(first, s, strict=True)]) for s in strands)

    usual = np.median(
        [TEXT["chr1"].count("CG", at, at + 500) / 500 for at in range(0, 50_000, 500)]
    )
    assert np.mean([island.count("CG") / len(island) for island in pieces("island")]) > 4 * usual
    assert identity("young_line") > 0.94
    assert 0.6 < identity("old_line") < 0.8


@given(
    st.sampled_from(["rrbs", "rrbs_nondirectional", "wgbs"]),
    st.integers(20, 150),
    st.booleans(),
    st.integers(0, 1000),
)
def test_reads_are_the_converted_insert_then_the_adapter(kind, length, methylated_fill_in, seed):
    library = Library(kind, True, length, methylated_fill_in=methylated_fill_in, **CLEAN)
    reads = simulate_reads(GENOME.sequences, 1.0, 20, library, seed)
    mates = zip(texts(reads), texts(reads, 1), strict=True)
    for insert, pair, flipped in zip(
        inserts(reads), mates, reads.origin["complementary"], strict=True
    ):
        converted = re.sub("C(?!G|$)", "T", insert)
        if kind != "wgbs":
            assert re.fullmatch("CGG.*CCG", insert)
            assert "CCGG" not in insert
            converted = converted[:-2] + ("CG" if methylated_fill_in else "TG")
        elif insert.endswith("C"):
            continue  # Its fate depends on a base beyond the insert.
        expected = [converted, reverse_complement(converted)]
        for read, template in zip(pair, expected[::-1] if flipped else expected, strict=True):
            assert read.startswith((template + "AGATCGGAAGAGC")[:length])


def test_nugen_mates_start_with_up_to_three_diversity_bases():
    reads = simulate_reads(GENOME.sequences, 0.5, 400, Library("nugen", paired=True, **CLEAN))
    first = Counter(re.match("[AGT]{0,3}?[CT]GG", read).end() - 3 for read in texts(reads))
    second = Counter(re.match("[AGT]{0,3}CGA", read).end() - 3 for read in texts(reads, 1))
    assert min(mate[bases] for mate in (first, second) for bases in range(4)) > 60
    assert any("AAATCAAAAAAAC" in read for read in texts(reads, 1))


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("paired", [False, True])
def test_true_counts_follow_the_levels_on_both_strands(kind, paired):
    levels = {name: cpg_positions(bases) % 2.0 for name, bases in GENOME.sequences.items()}
    counts = simulate_reads(GENOME.sequences, levels, 2000, Library(kind, paired, **CLEAN)).counts()
    assert set(counts.strand) == {1, -1}
    pooled = counts.pooled()
    assert np.array_equal(pooled.methylated, pooled.total * ((pooled.sites.positions - 1) % 2))


def test_rates_of_conversion_and_error_are_as_asked():
    def share(expected, **options):
        library = Library("wgbs", sizes=(150, 200), **(CLEAN | options))
        reads = simulate_reads(GENOME.sequences, 0.0, 3000, library)
        pairs = zip(texts(reads), inserts(reads), strict=True)
        bases = [pair for read, insert in pairs for pair in zip(read, insert, strict=False)]
        return np.mean([base != expected[source] for base, source in bases if source in expected])

    assert share({"C": "T"}, conversion=0.95) == pytest.approx(0.05, rel=0.1)
    assert share({"A": "A", "G": "G"}, error_rate=0.02) == pytest.approx(0.02, rel=0.1)
    assert share({"A": "A", "G": "G"}, indel_rate=0.002) > 0.02


def test_duplicates_share_bases_and_umi_and_count_once(tmp_path):
    library = Library(umi_length=8, duplicates=0.4, **CLEAN)
    reads = simulate_reads(GENOME.sequences, 0.5, 500, library)
    write_fastq([tmp_path / "reads.fq.gz"], reads, reads)
    with dnaio.open(tmp_path / "reads.fq.gz") as fastq:
        records = [(*record.name.split(":"), record.sequence) for record in fastq]
    assert [name for name, _, _ in records] == [f"r{number:09}" for number in range(1000)]
    assert len({record[1:] for record in records}) == 300
    assert not reads.calls.duplicated(["molecule", "pos"]).any()


def test_off_site_reads_start_anywhere():
    reads = simulate_reads(GENOME.sequences, 1.0, 2000, Library(off_site=0.3, **CLEAN))
    assert np.mean([read[:3] != "CGG" for read in texts(reads)]) == pytest.approx(0.3, abs=0.04)


def test_a_genome_without_fragments_is_refused():
    with pytest.raises(InputError, match="no MspI fragment"):
        simulate_reads({"chr1": np.frombuffer(b"ACGT" * 100, np.uint8)}, 0.5, 10)


@needs("bismark", "bowtie2", "trim_galore")
def test_bismark_finds_the_true_origins_and_calls(tmp_path):
    reads = simulate_reads(GENOME.sequences, 0.5, 400, Library(**CLEAN))
    write_fasta(tmp_path / "genome" / "genome.fa", GENOME.sequences)
    write_fastq([tmp_path / "reads.fq"], reads)
    for command in (
        "trim_galore --rrbs --no_poly_g -o . reads.fq",
        "bismark prepare genome",
        "bismark align --genome genome -B aligned -o . reads_trimmed.fq",
    ):
        subprocess.run(command.split(), cwd=tmp_path, check=True, capture_output=True)
    with pysam.AlignmentFile(tmp_path / "aligned.bam") as bam:
        records = list(bam)
    assert len(records) > 350
    for record in records:
        number = int(record.query_name[1:])
        origin = reads.origin.iloc[number]
        assert record.reference_name == origin["chrom"]
        assert record.is_reverse == (origin["strand"] == -1)
        first = record.reference_start + 1
        called = {first + i: x == "Z" for i, x in enumerate(record.get_tag("XM")) if x in "Zz"}
        # Trimming leaves the fill-in of a read that ends before the adapter.
        called.pop(origin["start"] + 2 if record.is_reverse else origin["end"] - 1, None)
        calls = reads.calls[reads.calls["molecule"] == number]
        aligned = calls[calls["pos"].between(first, record.reference_end)]
        assert called == aligned.set_index("pos")["methylated"].to_dict()
