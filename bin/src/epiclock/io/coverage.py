"""Counts written as a Bismark coverage file."""

from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv
from xopen import xopen

from epiclock.io.counts import Counts
from epiclock.io.files import whole_file


def write_coverage(path: Path, counts: Counts) -> None:
    """Chromosome, start, end (1-based), percent, methylated, unmethylated; gzipped if so named."""
    positions = counts.sites.positions
    columns = [
        pa.array(counts.sites.chromosomes, pa.string()).take(counts.sites.codes),
        positions,
        positions,
        np.round(100.0 * counts.methylated / counts.total, 4),
        counts.methylated,
        counts.total - counts.methylated,
    ]
    table = pa.table(columns, names=list("cbepmu"))
    options = pyarrow.csv.WriteOptions(include_header=False, delimiter="\t", quoting_style="none")
    with whole_file(path) as scratch, xopen(scratch, "wb", compresslevel=1, threads=0) as stream:
        pyarrow.csv.write_csv(table, stream, options)
