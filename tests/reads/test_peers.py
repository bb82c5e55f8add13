"""The read commands beside the real Trim Galore, Bismark and BS_Seeker2."""

import gzip
import shutil
import subprocess

import numpy as np
import pysam
import pytest

from epiclock.io.genome import Reference
from epiclock.reads.split import split_reads
from epiclock.simulate.reads import write_fastq
from reads.bams import as_dict, call, write_genome
from support import needs

pytestmark = needs("trim_galore", "bismark", "bowtie2")
needs_seeker = needs("bs_seeker2-align.py", "bowtie")

TRIMMING = {
    "rrbs": "--rrbs",
    "rrbs_nondirectional": "--rrbs --non_directional --three_prime_clip_R1 1",
    "nugen": "-a AGATCGGAAGAGC",
    "wgbs": "",
}
READ_2_TRIMMING = {"nugen": "--adapter2 AAATCAAAAAAAC"}


def run(folder, command):
    finished = subprocess.run(command, shell=True, cwd=folder, capture_output=True, text=True)
    assert finished.returncode == 0, finished.stderr


def prepare(folder, fasta):
    folder.mkdir(exist_ok=True)
    shutil.copy(fasta, folder / "genome.fa")
    run(folder, "bismark prepare .")
    return folder


@pytest.fixture(scope="module")
def index(tmp_path_factory, small_genome):
    return prepare(tmp_path_factory.mktemp("index"), small_genome.fasta)


@pytest.fixture(scope="module")
def seeker_index(tmp_path_factory, small_genome):
    folder = tmp_path_factory.mktemp("seeker")
    run(folder, f"bs_seeker2-build.py -f {small_genome.fasta} -d .")
    return folder


def trim(folder, fastqs, library, options=""):
    if len(fastqs) == 2:
        options += " --paired " + READ_2_TRIMMING.get(library, "--three_prime_clip_R2 1")
    files = " ".join(map(str, fastqs))
    run(folder, f"trim_galore --no_poly_g -o trimmed {TRIMMING[library]} {options} {files}")
    split_reads(sorted(folder.glob("trimmed/*[d12].fq*z")), folder, "x", library, 10**6)
    return sorted(path.name for path in folder.glob("x.part1_?.fq.gz"))


def simulate_and_trim(folder, genome, kind, paired, options="", **library):
    reads = genome.reads(kind=kind, paired=paired, **library)
    fastqs = [folder / "a.fq.gz", folder / "b.fq.gz"][: 1 + paired]
    write_fastq(fastqs, reads)
    return reads, trim(folder, fastqs, kind, options)


def bismark(folder, index, fastqs, library):
    files = "-1 {} -2 {}".format(*fastqs) if len(fastqs) == 2 else fastqs[0]
    strands = "--non_directional" * (library == "rrbs_nondirectional")
    run(folder, f"bismark align --genome {index} -B aligned {strands} {files}")
    return next(folder.glob("aligned*.bam"))


def extract(bam, options=""):
    run(bam.parent, f"bismark extract --bedGraph --comprehensive -o peer {options} {bam.name}")
    with gzip.open(bam.parent / f"peer/{bam.stem}.bismark.cov.gz", "rt") as coverage:
        rows = [line.split() for line in coverage]
    return {f"{r[0]}:{r[1]}": (int(r[4]), int(r[4]) + int(r[5])) for r in rows}


def assert_equal_but_for_end_repair(bam, fasta, options=""):
    theirs = extract(bam, options)
    assert len(theirs) > 300
    assert as_dict(call(bam, fasta, library="targeted")) == theirs
    reference = Reference(fasta)
    for site, _ in theirs.items() ^ as_dict(call(bam, fasta, library="rrbs")).items():
        chromosome, position = site.split(":")
        assert b"CCGG" in reference.sequence(chromosome)[int(position) - 3 :][:5].tobytes()


def read_names(bam):
    with pysam.AlignmentFile(bam) as reads:
        return {read.query_name for read in reads}


def keep_reads(bam, wanted):
    kept = bam.with_name(f"kept_{bam.name}")
    with pysam.AlignmentFile(bam) as reads, pysam.AlignmentFile(kept, "wb", template=reads) as out:
        for read in filter(wanted, reads):
            out.write(read)
    return kept


@pytest.mark.parametrize("paired", [False, True])
@pytest.mark.parametrize("library", TRIMMING)
def test_counts_equal_bismarks_extractor(tmp_path, small_genome, index, library, paired):
    _, fastqs = simulate_and_trim(
        tmp_path, small_genome, library, paired, error_rate=0.005, duplicates=0.2
    )
    bam = bismark(tmp_path, index, fastqs, library)
    if library == "wgbs":
        run(tmp_path, f"bismark dedup {bam.name}")
        theirs = extract(bam.with_suffix(".deduplicated.bam"))
        assert as_dict(call(bam, small_genome.fasta, library=library)) == theirs
    else:
        assert_equal_but_for_end_repair(bam, small_genome.fasta)


def test_clipping_equals_bismarks(tmp_path, small_genome, index):
    _, fastqs = simulate_and_trim(tmp_path, small_genome, "rrbs", paired=True)
    bam = bismark(tmp_path, index, fastqs, "rrbs")
    theirs = extract(bam, "--ignore 3 --ignore_3prime 5 --ignore_r2 7 --ignore_3prime_r2 11")
    assert (
        as_dict(call(bam, small_genome.fasta, library="targeted", clips=((3, 5), (7, 11))))
        == theirs
    )


@pytest.mark.parametrize(
    ("library", "paired", "options"),
    [
        ("rrbs", False, "--quality 0"),
        ("rrbs", False, "--nextseq 20"),
        ("rrbs", True, ""),
        ("rrbs_nondirectional", False, ""),
        ("rrbs_nondirectional", True, ""),
        ("nugen", False, ""),
        ("nugen", True, ""),
    ],
)
def test_counts_are_the_truth_and_hold_no_fill_in(
    tmp_path, small_genome, index, library, paired, options
):
    reads, fastqs = simulate_and_trim(
        tmp_path, small_genome, library, paired, options, error_rate=0, methylated_fill_in=True
    )
    bam = bismark(tmp_path, index, fastqs, library)
    # The truth is every cytosine of a molecule, but the fill-in, that its aligned reads span.
    calls, spanned = reads.calls, np.zeros(len(reads.calls), dtype=bool)
    molecule, position = calls["molecule"].to_numpy(), calls["pos"].to_numpy()
    with pysam.AlignmentFile(bam) as alignments:
        for read in alignments:
            inside = (position > read.reference_start) & (position <= read.reference_end)
            spanned |= inside & (molecule == int(read.query_name[1:]))
    assert spanned.mean() > 0.75
    assert as_dict(call(bam, small_genome.fasta, library=library)) == as_dict(reads.counts(spanned))


@pytest.mark.parametrize("clipped", [False, True])
def test_one_base_less_of_read_2_undoes_the_bias_of_adapter_trimming(
    tmp_path, small_genome, index, monkeypatch, clipped
):
    """A last A is taken for adapter, and in read 2 an A is an unmethylated call."""
    if not clipped:
        monkeypatch.setitem(READ_2_TRIMMING, "wgbs", "")
    _, fastqs = simulate_and_trim(tmp_path, small_genome, "wgbs", True, count=1500, read_length=40)
    counts = call(bismark(tmp_path, index, fastqs, "wgbs"), small_genome.fasta)
    calls = counts.tallies["by_position"]["read_2"]
    last = calls["methylated"][-1] / calls["total"][-1]
    assert last == (pytest.approx(0.5, abs=0.2) if clipped else 1)


@needs_seeker
@pytest.mark.parametrize("paired", [False, True])
@pytest.mark.parametrize("library", ["rrbs", "rrbs_nondirectional"])
def test_both_aligners_give_equal_counts(
    tmp_path, small_genome, index, seeker_index, library, paired
):
    _, fastqs = simulate_and_trim(tmp_path, small_genome, library, paired, error_rate=0)
    files = "-1 {} -2 {} --bt--allow-contain".format(*fastqs) if paired else f"-i {fastqs[0]}"
    options = f"-g genome.fa -d {seeker_index} --temp_dir . -t {'NY'[library != 'rrbs']}"
    run(tmp_path, f"bs_seeker2-align.py {files} {options} -o seeker.bam")
    bams = [bismark(tmp_path, index, fastqs, library), tmp_path / "seeker.bam"]
    shared = read_names(bams[0]) & read_names(bams[1])
    assert len(shared) > 0.95 * len(read_names(bams[0])) > 450
    one, other = (
        call(keep_reads(bam, lambda read: read.query_name in shared), small_genome.fasta)
        for bam in bams
    )
    assert as_dict(one) == as_dict(other)
    assert one.tallies == other.tallies


def test_bs_seekers_own_cgmap_is_reproduced_but_for_its_fill_in(real_data):
    folder = real_data / "reads/bsseeker2"
    with gzip.open(folder / "RRBS.CGmap.gz", "rt") as cgmap:
        rows = [line.split() for line in cgmap]
    theirs = {f"{r[0]}:{r[2]}": (int(r[6]), int(r[7])) for r in rows if r[3] == "CG"}
    del theirs["chr1:238995"], theirs["chr1:239092"]
    assert as_dict(call(folder / "RRBS.bam", folder / "genome.fa")) == theirs


def test_real_single_reads_equal_bismarks_extractor(tmp_path, real_data):
    folder = real_data / "reads/bsseeker2"
    fastqs = trim(tmp_path, [folder / "RRBS.fastq.gz"], "rrbs")
    bam = bismark(tmp_path, prepare(tmp_path / "index", folder / "genome.fa"), fastqs, "rrbs")
    assert_equal_but_for_end_repair(bam, folder / "genome.fa")


def test_real_pairs_equal_bismarks_extractor(tmp_path, real_data):
    """No genome comes with these alignments, so one is pieced together from their MD tags."""
    (source,) = (real_data / "reads/mouse_rrbs_pe_raw").glob("*.bam")
    with pysam.AlignmentFile(source) as file:
        reads = list(file)
    genome, kept = [], []
    for pair in zip(reads[::2], reads[1::2], strict=True):
        # Beside an indel, Bismark takes the context from the read's alignment, not the genome.
        if all(len(read.cigartuples) == 1 for read in pair):
            genome += move_pair(pair, len(genome))
            kept += pair
    header = {"SQ": [{"SN": "chr1", "LN": len(genome)}]}
    with pysam.AlignmentFile(tmp_path / "x.bam", "wb", header=header) as bam:
        for read in kept:
            bam.write(read)
    assert len(kept) > 12_000
    fasta = write_genome(tmp_path / "x.fa", chr1="".join(genome))
    assert_equal_but_for_end_repair(tmp_path / "x.bam", fasta, "--paired-end")


def move_pair(pair, start):
    """Move a pair to a stretch of its own from `start`, and return that stretch's bases."""
    first = min(read.reference_start for read in pair) - 2
    bases = ["N"] * (max(read.reference_end for read in pair) + 2 - first)
    for read in pair:
        at = read.reference_start - first
        bases[at : at + read.query_length] = read.get_reference_sequence().upper()
        for place, context in enumerate(read.get_tag("XM"), at):
            if context in "zZ":
                cpg = place - (read.get_tag("XG") == "GA")
                bases[cpg : cpg + 2] = "CG"
        read.reference_id = read.next_reference_id = 0
        read.reference_start += start - first
        read.next_reference_start += start - first
    return bases
