import gzip

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from epiclock.errors import InputError
from epiclock.io.gene_matrix import read_gene_matrix
from epiclock.io.peaks import Peaks, read_peaks
from epiclock.pan.signal import GeneBodies
from support import needs

PEAKS = "".join(
    f"chr1\t{start}\t{end}\t.\t{score}\t.\t{score / 10}\t-1\t-1\t5\n"
    for start, end, score in [(90, 100, 999), (95, 101, 10), (199, 300, 30), (200, 210, 999)]
)


def write_gtf(path, genes):
    lines = (f'{c}\tt\tgene\t{s}\t{e}\t.\t+\t.\tgene_id "{name}";\n' for name, c, s, e in genes)
    path.write_text("".join(lines))


@pytest.fixture
def signal(tmp_path, epiclock):
    """Runs `pan signal` on a sheet's text. Gene A covers bases 101 to 200."""
    genes = [("A", "1", 101, 200), ("B", "1", 1001, 2000), ("X", "X", 1, 500)]
    write_gtf(tmp_path / "genes.gtf", genes)
    (tmp_path / "a.narrowPeak").write_text(PEAKS)

    def run(sheet, *options, status=0):
        (tmp_path / "sheet.csv").write_text(sheet)
        out = tmp_path / "genes.parquet"
        arguments = tmp_path / "sheet.csv", "--gtf", tmp_path / "genes.gtf", "--out", out
        epiclock("pan", "signal", *arguments, *options, status=status)
        if status == 0:
            matrix = read_gene_matrix(out, np.float64)
            return pd.DataFrame(
                matrix.values, matrix.profiles.index, matrix.annotation.genes["gene_id"]
            )

    return run


def genes_over(table, folder):
    """Random, often nested genes about a table's rows. Returns them as BED."""
    random = np.random.default_rng(1)
    rows = table[table[0].astype(str).str.fullmatch(r"(chr)?\d+")].sample(
        300, replace=True, random_state=1
    )
    starts = np.maximum(rows[1] - random.choice([0, 1, 2, 500, 200_000], 300), 0)
    ends = np.maximum(rows[1] + random.choice([-1, 0, 1, 3000, 900_000], 300), starts + 1)
    bed = pd.DataFrame({0: rows[0], 1: starts, 2: ends, 3: [f"g{n:03}" for n in range(300)]})
    write_gtf(folder / "genes.gtf", [(name, c, s + 1, e) for c, s, e, name in bed.to_numpy()])
    return bed


def bedtools_means(genes, features):
    from pybedtools import BedTool

    pairs = BedTool.from_dataframe(genes).intersect(
        BedTool.from_dataframe(features), wa=True, wb=True
    )
    table = pairs.to_dataframe(disable_auto_names=True, header=None)
    return table[7].groupby(table[3]).mean().reindex(genes[3])


@needs("bedtools")
@pytest.mark.parametrize(
    ("name", "value", "column"),
    [
        ("macs3_ctcf_chr22.narrowPeak", "score", 4),
        ("macs3_ctcf_chr22.broadPeak", "signal", 6),
        ("roadmap/E068.H3K4me3.bed", "score", 4),
    ],
)
def test_real_peaks_equal_pybedtools(signal, tmp_path, real_data, name, value, column):
    path = real_data / "genes" / name
    peaks = pd.read_csv(path, sep="\t", header=None)
    expected = bedtools_means(genes_over(peaks, tmp_path), peaks[[0, 1, 2, column]]).fillna(0)
    ours = signal(f"sample,peaks,layer\ns,{path},H3K4me3", "--peak-value", value)
    assert (expected > 0).sum() > 150
    np.testing.assert_allclose(ours.loc["s"], expected, rtol=0, atol=1e-9)


@needs("bedtools")
def test_real_cpgs_equal_pybedtools(signal, tmp_path, real_data):
    path = real_data / "formats" / "mouse_singlecell.bismark.cov.gz"
    calls = pd.read_csv(path, sep="\t", header=None, dtype={0: str})
    cpgs = pd.DataFrame(
        {0: calls[0], 1: calls[1] - 1, 2: calls[1], 3: calls[4] / (calls[4] + calls[5])}
    )
    expected = bedtools_means(genes_over(cpgs, tmp_path), cpgs)
    assert expected.count() > 150 and expected.isna().any()
    np.testing.assert_allclose(signal(f"sample,calls\ns,{path}").loc["s"], expected, 0, 1e-9)


spans = st.lists(st.tuples(st.integers(0, 1), st.integers(0, 30), st.integers(1, 20)), min_size=1)


@given(spans, spans)
def test_a_peak_counts_for_every_gene_that_it_touches(genes, peaks):
    bodies = [(f"chr{code + 1}", start + 1, start + size) for code, start, size in genes]
    codes, starts, sizes = np.array(peaks).T
    scores = np.arange(1.0, len(peaks) + 1)
    ours, _ = GeneBodies(pd.DataFrame(bodies, columns=["chrom", "start", "end"])).peak_signal(
        Peaks(["chr1", "chr2"], codes, starts, starts + sizes, scores)
    )
    for value, (code, start, size) in zip(ours, genes, strict=True):
        touching = (codes == code) & (starts < start + size) & (starts + sizes > start)
        assert value == pytest.approx(scores[touching].mean() if touching.any() else 0)


def test_no_peak_is_zero_but_no_cpg_is_missing(signal, tmp_path):
    (tmp_path / "a.cov").write_text("chr1\t101\t101\t50\t1\t1\nchr1\t200\t200\t100\t8\t0\n")
    sheet = "sample,peaks,calls,layer\ngene_id,a.narrowPeak,,h3k27AC\nm,,a.cov,\n"
    np.testing.assert_array_equal(signal(sheet), [[20, 0], [0.75, np.nan]])
    assert signal(sheet, "--min-depth", 3).at["m", "A"] == 1
    signal(sheet, "--min-cpgs", 3, status=2)


def test_replicates_sum_their_reads(signal, tmp_path):
    (tmp_path / "a.cov").write_text("chr1\t110\t110\t100\t9\t0\nchr1\t150\t150\t0\t0\t4\n")
    (tmp_path / "b.cov").write_text("1\t110\t110\t0\t0\t1\n")
    assert signal("sample,calls\nm,a.cov\nm,b.cov\n").at["m", "A"] == pytest.approx(0.45)


@pytest.mark.parametrize(
    "saved",
    [
        gzip.compress(PEAKS.encode()),
        PEAKS.replace("\n", "\r\n").encode("utf-8-sig"),
        f'# note\ntrack type=narrowPeak name="a b"\n\n{PEAKS}\n\n'.encode(),
        f"chrom\tstart\tend\tname\tscore\n{PEAKS}".encode(),
        PEAKS.replace("\t", " ").replace("chr", "").encode(),
    ],
)
def test_peaks_as_people_save_them(tmp_path, saved):
    (tmp_path / "peaks").write_bytes(saved)
    peaks = read_peaks([tmp_path / "peaks"])
    assert (peaks.chromosomes, peaks.scores.tolist()) == (["chr1"], [999, 10, 30, 999])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "holds no peaks"),
        ("chr1\t1\t5\n", "not a narrowPeak"),
        ("chr\tstart\tend\tlength\tabs_summit\tpileup\nchr1\t1\t5\t5\t3\t22\n", "not a narrowPeak"),
        ("chr1\t1\t5\t.\t1000\t.\t2.5\n" * 6, "--peak-value signal"),
        (f"track x\n{PEAKS}chr1\t7\tten\t.\t3\t.\n", "line 6"),
        (f"{PEAKS}chr1\t7\t9", "line 5"),
    ],
)
def test_bad_peaks_are_refused(tmp_path, text, message):
    (tmp_path / "peaks").write_text(text)
    with pytest.raises(InputError, match=message):
        read_peaks([tmp_path / "peaks"])


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("a,elsewhere,H3K27ac,mouse", "check its species, build"),
        ("a,a.narrowPeak,H3K27ac,human", "a mouse build"),
        ("a,a.narrowPeak,H3K27ac,rat", "write human or mouse"),
        ("a,a.narrowPeak,DNAm,mouse", "its layer is DNAm"),
        ("a,absent,H3K27ac,mouse", "there is no file"),
        ("a,a.narrowPeak,H3K27ac,mouse\nb,elsewhere,H3K27ac,human", "--human-gtf"),
    ],
)
def test_bad_sheets_are_refused(signal, tmp_path, capsys, rows, message):
    (tmp_path / "elsewhere").write_text(PEAKS.replace("chr1", "chr7"))
    signal(f"sample,peaks,layer,species\n{rows}\n", status=2)
    assert message in capsys.readouterr().err
