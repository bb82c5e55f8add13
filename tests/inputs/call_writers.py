"""Counts written out in other programs' layouts, from those programs' own descriptions."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from xopen import xopen

from epiclock.io.counts import BOTTOM, POOLED

REFSEQ = {f"chr{number}": f"NC_{66 + number:06}.{6 + (number == 2)}" for number in range(1, 20)}


class Fields:
    """The things that layouts print, a value a row."""

    def __init__(self, counts):
        self.names, self.codes = counts.sites.chromosomes, counts.sites.codes
        self.chrom = self.spelt(str)
        self.at = counts.sites.positions
        self.methylated, self.total = counts.methylated, counts.total
        self.unmethylated = counts.total - counts.methylated
        self.percent = 100 * counts.methylated.astype(float) / counts.total
        self.strands = counts.strand

    def spelt(self, spell):
        return pa.array([spell(name) for name in self.names]).take(self.codes)

    def strand(self, top, bottom):
        marks = np.select([self.strands == BOTTOM, self.strands == POOLED], [1, 2], 0)
        return pa.array([top, bottom, "."]).take(marks)

    def bed(self, name):
        span = [self.at - 1, self.at]
        return [self.chrom, *span, name, self.total, self.strand("+", "-"), *span, "255,0,0"]


def joined(columns, separator):
    texts = [
        column if isinstance(column, str) else pa.array(column).cast(pa.string())
        for column in columns
    ]
    return pc.binary_join_element_wise(*texts, separator)


def bismark(f):
    return "", [f.chrom, f.at, f.at, f.percent, f.methylated, f.unmethylated]


def methyldackel(f):
    return 'track type="bedGraph" description="s CpG methylation levels"\n', [
        *(f.spelt(lambda name: name.removeprefix("chr")), f.at - 1, f.at),
        *(np.floor(f.percent), f.methylated, f.unmethylated),
    ]


def cpg_report(f):
    return "", [f.chrom, f.at, f.strand("+", "-"), f.methylated, f.unmethylated, "CG", "CGA"]


def cgmap(f):
    level = np.round(f.percent / 100, 2)
    return "", [f.chrom, f.strand("C", "G"), f.at, "CG", "CG", level, f.methylated, f.total]


def bedmethyl(f):
    return "", [*f.bed("."), f.total, np.rint(f.percent)]


def encode(f):
    whole = 100 * f.methylated // f.total
    return 'track name="E" itemRgb="On"\n', [*f.bed('"E"'), f.total, whole, "CG", "CG", "20"]


def modkit(f):
    counts = [f.total, np.round(f.percent, 2), f.methylated, f.unmethylated, *"00000"]
    return "", [*f.bed("m"), joined(counts, " ")]


def methylkit(f):
    return "chrBase\tchr\tbase\tstrand\tcoverage\tfreqC\tfreqT\n", [
        *(joined([f.chrom, f.at], "."), f.chrom, f.at, f.strand("F", "R"), f.total),
        *(np.round(f.percent, 2), np.round(100 - f.percent, 2)),
    ]


def thompson(f):
    level = np.round(f.percent / 100, 3)
    return "", [joined([f.chrom, "cG", f.at, f.methylated, f.total, level, "0.754"], " ")]


def petkovich(f):
    site = joined([f.spelt(lambda name: f"gi|372099109|ref|{REFSEQ[name]}|"), f.at], ":")
    return "\tM0301 Percentage\tM0301 Coverage\n", [site, np.round(f.percent, 2), f.total]


WRITERS = {
    writer.__name__: writer
    for writer in (
        *(bismark, methyldackel, cpg_report, cgmap, bedmethyl),
        *(encode, modkit, methylkit, thompson, petkovich),
    )
}


def write_calls(path, counts, layout):
    header, columns = WRITERS[layout](Fields(counts.pooled() if layout == "thompson" else counts))
    with xopen(path, "wt", threads=0, compresslevel=1) as stream:
        stream.write(header + "\n".join(joined(columns, "\t").to_pylist()) + "\n")
    return path
