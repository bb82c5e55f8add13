import gzip

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from epiclock.errors import InputError
from epiclock.io.call_layouts import reads_from_percent
from epiclock.io.calls import read_call_chunks, read_calls
from epiclock.io.counts import BOTTOM, POOLED, TOP, Counts, read_counts, write_counts
from epiclock.io.genome import Reference
from epiclock.io.matrix import read_matrix
from inputs.call_writers import WRITERS, write_calls

BASES = "".join(np.random.default_rng(1).choice(list("ACGT"), 6000))
TOPS = np.array([at + 1 for at in range(len(BASES)) if BASES[at : at + 2] == "CG"])


@pytest.fixture
def fasta(tmp_path):
    (tmp_path / "genome.fa").write_text(f">1\n{BASES}\n")
    return tmp_path / "genome.fa"


@pytest.fixture(scope="module")
def counts():
    random = np.random.default_rng(2)
    positions, strand = np.r_[TOPS, TOPS + 1], np.repeat([TOP, BOTTOM], len(TOPS))
    total = random.integers(15, 100, len(positions))
    methylated = random.integers(0, total + 1)
    return Counts.from_rows(["chr1"], 0 * total, positions, strand, methylated, total, "mm10")


def rows(counts):
    reads = zip(counts.methylated.tolist(), counts.total.tolist(), strict=True)
    return dict(zip(counts.sites.labels(), reads, strict=True))


def read_text(folder, text, **options):
    (folder / "calls.txt").write_text(text)
    return read_calls(folder / "calls.txt", "mm10", **options)


def test_the_same_counts_in_every_layout_give_the_same_matrix(tmp_path, counts, fasta, epiclock):
    lines = [f"{name},{write_calls(tmp_path / f'{name}.gz', counts, name)}" for name in WRITERS]
    (tmp_path / "sheet.csv").write_text("\n".join(["sample,calls", *lines]))
    command = "matrix", tmp_path / "sheet.csv", "--min-cpgs", 1, "--out", tmp_path / "m"
    epiclock(*command, status=2)
    epiclock(*command, "--fasta", fasta, "--threads", 2)
    matrix = read_matrix(tmp_path / "m")
    assert (matrix.samples, matrix.labels) == (list(WRITERS), [f"chr1:{top}" for top in TOPS])
    for found, truth in zip(matrix.reads(), (counts.methylated, counts.total), strict=True):
        assert np.all(found == truth[::2] + truth[1::2])
    assert np.all(matrix.values == matrix.values[0])


def test_strands_pool_on_the_top_c_and_cgcg_stays_two_sites(tmp_path):
    text = "1\t10\t+\t3\t1\tCG\tCGC\n1\t11\t-\t1\t3\tCG\tCGA\n1\t13\t-\t2\t0\tCG\tCGC\n"
    pooled = read_text(tmp_path, text + "1\t20\t+\t5\t5\tCHH\tCAA\n").pooled()
    assert rows(pooled) == {"chr1:10": (4, 8), "chr1:12": (2, 2)}


def test_rows_one_base_wide_need_a_format_or_the_genome(tmp_path, fasta):
    text = "".join(f"chr1\t{top}\t{top + 1}\t50\t1\t1\n" for top in TOPS)
    with pytest.raises(InputError, match="format column"):
        read_text(tmp_path, text)
    for options in ({"format": "bismark"}, {"reference": Reference(fasta)}):
        merged = read_text(tmp_path, text, **options)
        assert (merged.sites.positions.tolist(), set(merged.strand)) == (TOPS.tolist(), {POOLED})
    assert np.all(read_text(tmp_path, text, format="methyldackel").sites.positions == TOPS + 1)


def test_other_contexts_never_enter_the_counts(tmp_path, fasta, counts):
    cytosines = [at + 1 for at, base in enumerate(BASES) if base in "CG"]
    text = "".join(f"chr1\t{at}\t{at}\t0\t0\t9\n" for at in cytosines)
    with pytest.raises(InputError, match="every context"):
        read_text(tmp_path, text)
    assert rows(read_text(tmp_path, text, reference=Reference(fasta))).keys() == rows(counts).keys()


@pytest.mark.parametrize(("shift", "words"), [(137, "not on the genome build"), (1, "one base")])
def test_positions_that_miss_the_genome_are_refused(tmp_path, fasta, counts, shift, words):
    text = "".join(f"1\t{at}\t{at}\t0\t0\t9\n" for at in counts.sites.positions + shift)
    with pytest.raises(InputError, match=words):
        read_text(tmp_path, text, reference=Reference(fasta))


def test_modkit_counts_each_read_once_with_5hmc_as_methylated(tmp_path):
    row = "chr1\t9\t10\t{}\t10\t+\t9\t10\t255,0,0\t10\t{}0.00\t{}\t4\t{}\t0\t0\t0\t0\n"
    text = row.format("h", 1, 1, 5) + row.format("m", 5, 5, 1) + row.format("a", 6, 6, 0)
    assert rows(read_text(tmp_path, text)) == {"chr1:10": (6, 10)}


def test_a_resaved_file_reads_the_same(tmp_path):
    text = '\ufeffchr,start,end,pct,m,u\r\n"1",3e+06,3e+06,25.0,1,3\r\n\r\n"X", 7, 7, 0, 0, 2'
    assert rows(read_text(tmp_path, text)) == {"chr1:3000000": (1, 4), "chrX:7": (0, 2)}


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("1\t5\t5\t0\t0\t1\n\n1\t9\t9\t0\t0\n", "line 3"),
        ("1\t5\t5\t0\t0\t1\n1\t9\t9\t0\t0\t-1\n", "line 2"),
        ("1\tC\t5\tCG\tCG\t1\t9\t2\n", "line 1"),
        ("1\t5\t5\t50\t2\t4\n", "percentage does not follow"),
        ("NC_000067.7\t5\t5\t0\t0\t1\n", "build mm39"),
        ("a\tb\nc\td\n", "fits no layout"),
    ],
)
def test_bad_files_are_refused_with_the_cause(tmp_path, text, words):
    with pytest.raises(InputError, match=words):
        read_text(tmp_path, text)


@given(st.sampled_from([np.floor, np.rint]), st.integers(0, 1000))
def test_whole_percentages_give_back_the_reads(whole, seed):
    random = np.random.default_rng(seed)
    total = random.integers(1, 100, 200)
    methylated = random.integers(0, total + 1)
    assert np.all(reads_from_percent(whole(100 * methylated / total), total) == methylated)


def test_counts_sums_replicates_and_one_bad_file_costs_no_other(tmp_path, counts, epiclock, capsys):
    whole = write_calls(tmp_path / "a.gz", counts, "cgmap").read_bytes()
    (tmp_path / "cut.gz").write_bytes(whole[: len(whole) // 2])
    write_counts(tmp_path / "a.parquet", counts)
    (tmp_path / "sheet.csv").write_text("sample,calls\nbad,cut.gz\na,a.gz\na,a.parquet\n")
    epiclock("counts", tmp_path / "sheet.csv", "--out", tmp_path / "out", status=2)
    assert f"sample 'bad': {tmp_path / 'cut.gz'} is cut short" in capsys.readouterr().err
    assert np.all(read_counts(tmp_path / "out" / "a.parquet").total == 2 * counts.total)
    with pytest.raises(InputError, match="build mm10"):
        read_calls(tmp_path / "a.parquet", "mm39")


def test_real_bismark_files_of_one_run_agree(real_data):
    trio = real_data / "formats" / "bismark_trio"
    coverage = rows(read_calls(trio / "sample.bismark.cov.gz", "hg19"))
    chunks = read_call_chunks(trio / "sample.CpG_report.txt.gz", "hg19")
    assert coverage == {site: reads for chunk in chunks for site, reads in rows(chunk).items()}
    assert len(coverage) == 175
    with pytest.raises(InputError, match="without read counts"):
        read_calls(trio / "sample.bedGraph.gz", "hg19")


@pytest.mark.parametrize(
    ("name", "size", "site", "reads"),
    [
        ("encode_cpg_10e5.bed.gz", 99_544, "chr1:181353", (7, 9)),
        ("methylkit_control1.myCpG.txt", 2_377, "chr21:9826907", (18, 96)),
        ("modkit_HG002.bed.gz", 1_000, "chr21:5217431", (47, 97)),
        ("mouse_singlecell.bismark.cov.gz", 452_961, "chr7:3025210", (1, 1)),
    ],
)
def test_real_files(real_data, name, size, site, reads):
    found = rows(read_calls(real_data / "formats" / name, "hg38"))
    assert (len(found), found[site]) == (size, reads)


def test_real_methyldackel_rows_lie_at_their_ends(real_data):
    path = real_data / "formats" / "methyldackel_sample1_CpG.bedGraph.gz"
    table = [line.split() for line in gzip.decompress(path.read_bytes()).decode().splitlines()[1:]]
    truth = {f"{row[0]}:{row[2]}": (int(row[4]), int(row[4]) + int(row[5])) for row in table}
    assert rows(read_calls(path, "mm10")) == truth
