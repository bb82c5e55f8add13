"""Genes from a GTF file, and the genes nearest to positions."""

import re
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
from xopen import xopen

from epiclock.arrays import Ints
from epiclock.errors import InputError
from epiclock.io.chromosomes import canonical_chromosome, chromosome_order, require_build

GTF_COLUMNS = ["chrom", "source", "feature", "start", "end", "score", "strand", "frame", "notes"]
USED_COLUMNS = {
    "chrom": pa.string(),
    "feature": pa.string(),
    "start": pa.int64(),
    "end": pa.int64(),
    "strand": pa.string(),
    "notes": pa.string(),
}
GENE_PARTS = ["gene", "transcript", "exon"]
# Longer than any intron: rows of one ID that lie this far apart are copies of the gene.
COPY_DISTANCE = 2_000_000
HEADER_BYTES = 4096


def read_genes(gtf: Path, genome: str | None = None) -> pd.DataFrame:
    """A row a gene, in genome order: gene_id, name, chrom, start, end, strand, biotype.

    Positions are 1-based and inclusive. A gene spans its gene, transcript and exon rows, whichever
    it has. IDs are unique: Ensembl's lose their version, and further copies gain `_2`, `_3`.
    A file whose header names another build than `genome` is refused.
    """
    try:
        if genome is not None:
            _check_build(gtf, genome)
        pieces = [_pieces(batch) for batch in _batches(gtf) if len(batch)]
    except (pa.ArrowInvalid, EOFError) as error:
        reason = str(error)[:200]
        raise InputError(f"{gtf} is not a whole GTF file of nine columns: {reason}") from error
    if not pieces:
        raise InputError(f"{gtf} has no gene, transcript or exon rows. Give a GTF annotation.")
    table = pd.concat(pieces, ignore_index=True)
    table = table[table["gene_id"] != ""]
    if table.empty:
        raise InputError(f"{gtf} has no gene_id attributes. Give a GTF file, not GFF3.")
    return _join_pieces(table)


def transcription_starts(genes: pd.DataFrame) -> Ints:
    starts: Ints = np.where(genes["strand"] == "-", genes["end"], genes["start"])
    return starts


def require_shared_chromosome(genes: pd.DataFrame, chromosomes: Sequence[str]) -> None:
    if len(chromosomes) and set(genes["chrom"].unique()).isdisjoint(chromosomes):
        raise InputError(
            f"The GTF names chromosomes such as {genes['chrom'].iloc[0]}, but the data such as "
            f"{chromosomes[0]}. Give the annotation of the same genome."
        )


def nearest_genes(genes: pd.DataFrame, chromosomes: Sequence[str], positions: Ints) -> pd.DataFrame:
    """For each 1-based position, in order: gene, gene_id and tss_distance of the nearest TSS.

    The distance runs along the gene, so it is negative upstream. Genes that tie are joined by
    commas, and the distance is the first one's. A chromosome without genes gives missing values.
    """
    codes, names = pd.factorize(np.asarray(chromosomes, dtype=object))
    canonical = np.array([canonical_chromosome(name) for name in names], dtype=object)
    require_shared_chromosome(genes, canonical.tolist())
    starts = transcription_starts(genes)
    row, gene = _closest(_points(canonical[codes], positions), _points(genes["chrom"], starts))
    direction = np.where(genes["strand"] == "-", -1, 1)
    hits = pd.DataFrame(
        {
            "gene": genes["name"].to_numpy()[gene],
            "gene_id": genes["gene_id"].to_numpy()[gene],
            "tss_distance": pd.array((positions[row] - starts[gene]) * direction[gene], "Int64"),
        },
        index=row,
    )
    nearest = hits[~hits.index.duplicated()].reindex(range(len(positions)))
    tied = hits[hits.index.duplicated(keep=False)]
    for column in ("gene", "gene_id"):
        nearest.loc[tied.index.unique(), column] = tied[column].groupby(level=0).agg(",".join)
    return nearest


def _points(chromosomes: object, positions: Ints) -> pd.DataFrame:
    """BED rows of single bases, in the order that bedtools wants, named by their first order."""
    rows = np.arange(len(positions))
    bed = pd.DataFrame(
        {"chrom": chromosomes, "start": positions - 1, "end": positions, "row": rows}
    )
    return bed.sort_values(["chrom", "start"])


def _closest(points: pd.DataFrame, targets: pd.DataFrame) -> tuple[Ints, Ints]:
    """Every pair of a point and a target nearest to it, by their names."""
    from pybedtools import BedTool

    points = points[points["chrom"].isin(targets["chrom"])]
    targets = targets[targets["chrom"].isin(points["chrom"])]
    if points.empty:
        return np.empty(0, dtype=np.int64), np.empty(0, dtype=np.int64)
    with tempfile.TemporaryDirectory() as folder:
        first, second, found = (f"{folder}/{name}.bed" for name in "abc")
        points.to_csv(first, sep="\t", header=False, index=False)
        targets.to_csv(second, sep="\t", header=False, index=False)
        try:
            BedTool(first).closest(second, t="all", output=found)
        except NotImplementedError as error:
            raise InputError("Finding the nearest genes needs bedtools on PATH.") from error
        pairs = pd.read_csv(found, sep="\t", header=None, usecols=[3, 7]).sort_values([3, 7])
    return pairs[3].to_numpy(), pairs[7].to_numpy()


def _check_build(gtf: Path, genome: str) -> None:
    with xopen(gtf, "rb", threads=0) as stream:
        lines = stream.read(HEADER_BYTES).decode(errors="replace").splitlines()
    header = " ".join(line for line in lines if line.startswith("#"))
    # GENCODE's lifted files name the build that they came from first.
    if builds := re.findall(r"GRC[mh]\d+|NCBIM37", header):
        require_build(gtf, builds[-1], genome)


def _batches(gtf: Path) -> Iterator[pa.RecordBatch]:
    with xopen(gtf, "rb", threads=0) as stream:
        for batch in pyarrow.csv.open_csv(
            stream,
            pyarrow.csv.ReadOptions(
                column_names=GTF_COLUMNS, block_size=1 << 23, use_threads=False
            ),
            pyarrow.csv.ParseOptions(
                delimiter="\t",
                quote_char=False,
                invalid_row_handler=lambda row: (
                    "skip" if row.text.startswith(("#", "track", "browser")) else "error"
                ),
            ),
            pyarrow.csv.ConvertOptions(
                include_columns=list(USED_COLUMNS), column_types=USED_COLUMNS
            ),
        ):
            yield batch.filter(pc.field("feature").isin(GENE_PARTS))


def _attribute(notes: pa.Array, *keys: str) -> pa.Array:
    """The value under the first of `keys` that a row has, or the empty string."""
    found = (pc.extract_regex(notes, rf'\b{key} +"?(?P<value>[^";]+)') for key in keys)
    return pc.coalesce(*(pc.struct_field(match, "value") for match in found), "")


def _pieces(batch: pa.RecordBatch) -> pd.DataFrame:
    """A row for each run of neighbouring rows of one gene, so that few names have to be parsed."""
    ids = _attribute(batch["notes"], "gene_id")
    starts, ends = batch["start"].to_numpy(), batch["end"].to_numpy()
    breaks = starts[1:] > ends[:-1] + COPY_DISTANCE
    breaks |= starts[:-1] > ends[1:] + COPY_DISTANCE
    for column in (ids, batch["chrom"], batch["strand"]):
        breaks |= pc.not_equal(column[1:], column[:-1]).to_numpy(zero_copy_only=False)
    firsts = np.flatnonzero(np.concatenate([[True], breaks]))
    heads = batch.take(firsts)
    columns = {
        "gene_id": ids.take(firsts),
        "name": _attribute(heads["notes"], "gene_name", "gene"),
        "chrom": heads["chrom"],
        "start": np.minimum.reduceat(starts, firsts),
        "end": np.maximum.reduceat(ends, firsts),
        "strand": heads["strand"],
        "biotype": _attribute(heads["notes"], "gene_biotype", "gene_type"),
    }
    return pa.table(columns).to_pandas()


def _join_pieces(pieces: pd.DataFrame) -> pd.DataFrame:
    spelling = {name: canonical_chromosome(name) for name in pieces["chrom"].unique()}
    pieces = pieces.assign(chrom=pieces["chrom"].map(spelling)).sort_values("start", kind="stable")
    pieces = pieces.replace({"name": {"": None}, "biotype": {"": None}})
    gene = pieces.groupby(["gene_id", "chrom", "strand"], sort=False).ngroup()
    reach = pieces["end"].groupby(gene).cummax().groupby(gene).shift()
    copy = (pieces["start"] > reach + COPY_DISTANCE).groupby(gene).cumsum()
    joined = dict.fromkeys(pieces.columns, "first") | {"start": "min", "end": "max"}
    genes = pieces.groupby([gene.to_numpy(), copy.to_numpy()]).agg(joined)
    rank = {name: i for i, name in enumerate(sorted(spelling.values(), key=chromosome_order))}
    order = np.lexsort((genes["start"], genes["chrom"].map(rank)))
    genes = genes.iloc[order].reset_index(drop=True)
    ids = genes["gene_id"].str.replace(r"^(ENS[A-Z]*\d+)\.\d+.*", r"\1", regex=True)
    number = ids.groupby(ids).cumcount() + 1
    return genes.assign(
        gene_id=ids.where(number == 1, ids + "_" + number.astype(str)),
        name=genes["name"].fillna(ids),
        biotype=genes["biotype"].fillna(""),
    )
