"""Counts as a Bismark coverage file."""

from collections.abc import Mapping
from pathlib import Path

import pyarrow as pa
import pyarrow.csv
from xopen import xopen

from epiclock.io.arrow import to_arrow
from epiclock.io.counts import POOLED, Counts, chromosome_column
from epiclock.io.files import whole_file


def write_coverage(path: Path, counts: Counts, spelling: Mapping[str, str] | None = None) -> None:
    """Bismark's coverage layout, gzipped if so named. `spelling` renames chromosomes.

    A pooled CpG spans its C and its G, as in Bismark's merged files.
    """
    positions = counts.sites.positions
    numbers = (
        positions,
        positions + (counts.strand == POOLED),
        100.0 * counts.methylated / counts.total,
        counts.methylated,
        counts.total - counts.methylated,
    )
    columns = [chromosome_column(counts.sites, spelling), *map(to_arrow, numbers)]
    table = pa.Table.from_arrays(columns, names=list("123456"))
    options = pyarrow.csv.WriteOptions(
        include_header=False, batch_size=1 << 16, delimiter="\t", quoting_style="none"
    )
    with whole_file(path) as scratch, xopen(scratch, "wb", threads=0, compresslevel=1) as stream:
        pyarrow.csv.write_csv(table, stream, options)
