"""The same reads through real Bismark: simulated ones, and other people's."""

import gzip
import shutil
import subprocess
from collections import Counter
from itertools import islice

import pysam
import pytest

from epiclock.simulate.molecules import Library
from epiclock.simulate.reads import simulate_reads, write_fastq
from support import needs

pytestmark = needs("bismark", "bowtie2", "trim_galore")
MAPPING_QUALITY = 4
NUGEN_PAIRS = 15_000


def run(folder, *command):
    subprocess.run(list(map(str, command)), cwd=folder, check=True, capture_output=True)


def prepare(folder, fasta):
    (folder / "bismark").mkdir()
    shutil.copyfile(fasta, folder / "bismark" / "genome.fa")
    run(folder, "bismark", "prepare", "bismark")
    return folder / "bismark"


def records(path):
    with pysam.AlignmentFile(str(path)) as bam:
        return {(record.query_name, record.is_read2): record for record in bam}


def both_aligners(epiclock, folder, index, *fastqs):
    given = fastqs if len(fastqs) == 1 else ("-1", fastqs[0], "-2", fastqs[1])
    run(folder, "bismark", "align", "--genome", index, "-B", "theirs", *given)
    epiclock("align", *fastqs, "--fasta", index / "genome.fa", "--out", folder / "ours.bam")
    return records(folder / "ours.bam"), records(next(folder.glob("theirs*.bam")))


def but_quality(record):
    fields = record.to_string().split("\t")
    del fields[MAPPING_QUALITY]
    return fields


@pytest.fixture(scope="module")
def index(genome, tmp_path_factory):
    return prepare(tmp_path_factory.mktemp("genome"), genome[1])


@pytest.mark.parametrize("paired", [False, True])
def test_records_are_bismarks_and_its_extractor_reads_them(
    genome, index, epiclock, tmp_path, paired
):
    library = Library(paired=paired, read_length=70, sizes=(75, 300))
    fastqs = [tmp_path / f"{mate}.fq" for mate in range(1 + paired)]
    write_fastq(fastqs, simulate_reads(genome[0], 0.5, 1500, library))
    ours, theirs = both_aligners(epiclock, tmp_path, index, *fastqs)
    same = [
        key for key in theirs if key in ours and but_quality(ours[key]) == but_quality(theirs[key])
    ]
    assert len(same) > 0.995 * max(len(theirs), len(ours))

    run(tmp_path, "bismark", "extract", "--comprehensive", "ours.bam")
    lines = (tmp_path / "CpG_context_ours.txt").read_text().splitlines()[1:]
    first_calls = sum(r.get_tag("XM").upper().count("Z") for r in ours.values() if not r.is_read2)
    assert len(lines) > first_calls if paired else len(lines) == first_calls


def starts_at_cut_site(record, chromosome):
    first = record.reference_end - 3 if record.is_reverse else record.reference_start - 1
    return chromosome[first : first + 4].upper() == "CCGG"


def agreement(ours, theirs, fasta):
    """What became of the anchored reads that Bismark places with MAPQ 20 or more."""
    with pysam.FastxFile(str(fasta)) as file:
        genome = {entry.name: entry.sequence for entry in file}
    fates = Counter()
    for key, record in theirs.items():
        anchored = starts_at_cut_site(record, genome[record.reference_name])
        if anchored and record.mapping_quality >= 20 and not record.is_read2:
            same = key in ours and but_quality(ours[key])[1:4] == but_quality(record)[1:4]
            fates["same" if same else "elsewhere" if key in ours else "unplaced"] += 1
    print(fates)
    return fates


def test_real_single_reads(real_data, epiclock, tmp_path):
    folder = real_data / "reads" / "bsseeker2"
    run(tmp_path, "trim_galore", "--rrbs", "--no_poly_g", "-o", ".", folder / "RRBS.fastq.gz")
    index = prepare(tmp_path, folder / "genome.fa")
    found = both_aligners(epiclock, tmp_path, index, tmp_path / "RRBS_trimmed.fq.gz")
    fates = agreement(*found, folder / "genome.fa")
    assert fates["same"] >= 0.99 * fates.total() > 500


def test_real_nugen_pairs(real_data, epiclock, tmp_path):
    fasta = real_data / "reads" / "GRCm38_chr19_2999941-4020000.fa"
    fastqs = [tmp_path / "1.fq", tmp_path / "2.fq"]
    for mate, fastq in enumerate(fastqs, 1):
        with gzip.open(real_data / f"reads/mouse_nugen_pe_trimmed/R{mate}.fastq.gz") as file:
            fastq.write_bytes(b"".join(islice(file, 4 * NUGEN_PAIRS)))
    fates = agreement(*both_aligners(epiclock, tmp_path, prepare(tmp_path, fasta), *fastqs), fasta)
    assert fates["same"] >= 0.99 * fates.total() > 300


def write_covered_genome(path, alignments):
    """The bases that MD tags reveal, as one sequence. Return the place of each of them in it."""
    known = {}
    for record in alignments.values():
        for at, base in enumerate(record.get_reference_sequence().upper(), record.reference_start):
            known[record.reference_id, at] = base
    for record in alignments.values():
        # The first base of a cut site lies outside the read.
        at, base = (
            (record.reference_end, "G") if record.is_reverse else (record.reference_start - 1, "C")
        )
        if not record.is_read2:
            known.setdefault((record.reference_id, at), base)
    sequence, places, last = bytearray(), {}, (-1, 0)
    for key in sorted(known):
        sequence += b"N" * (min(key[1] - last[1] - 1, 500) if key[0] == last[0] else 500)
        places[key], last = len(sequence), key
        sequence += known[key].encode()
    path.write_bytes(b">covered\n%s\n" % sequence)
    return places


def test_real_pairs_with_a_failed_third_cycle(real_data, epiclock, tmp_path):
    """Bismark aligned these to all of GRCm39. A third of them read CGC or TGC for CGG or TGG."""
    theirs = records(real_data / "reads/mouse_rrbs_pe_raw/SRR24766921_GRCm39_bismark.bam")
    places = write_covered_genome(tmp_path / "covered.fa", theirs)
    fastqs = [tmp_path / "1.fq", tmp_path / "2.fq"]
    for second, fastq in enumerate(fastqs):
        reads = [(n, r.get_forward_sequence()) for (n, mate), r in theirs.items() if mate == second]
        fastq.write_text("".join(f"@{n}\n{bases}\n+\n{'I' * len(bases)}\n" for n, bases in reads))
    epiclock("align", *fastqs, "--fasta", tmp_path / "covered.fa", "--out", tmp_path / "ours.bam")
    ours = records(tmp_path / "ours.bam")
    header = next(iter(ours.values())).header
    for key, record in theirs.items():
        start = places[record.reference_id, record.reference_start] + 1
        moved = {"ref_name": "covered", "ref_pos": str(start), "next_ref_name": "="}
        theirs[key] = pysam.AlignedSegment.from_dict(record.to_dict() | moved, header)
    fates = agreement(ours, theirs, tmp_path / "covered.fa")
    assert fates["same"] >= 0.99 * fates.total() > 5000
