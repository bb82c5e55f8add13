"""A first sample sheet, from the names of data files."""

import logging
import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import pandas as pd

from epiclock.errors import InputError, refuse
from epiclock.io.sheet_columns import PATH_COLUMNS
from epiclock.io.tables import read_table

ENDINGS = {
    "fastq_1": r"\.(fastq|fq)",
    "bam": r"(_bismark_\w+)?(\.deduplicated|\.sorted)*\.bam",
    "calls": r"(_bismark_\w+)?(\.deduplicated|\.nonCG_filtered)*"
    r"((\.bismark)?\.cov|\.CpG_report\.txt"
    r"|\.CGmap|_CpG\.bedGraph|\.bedmethyl|\.myCpG\.txt|(_CpG)?\.methylKit|\.CGfinal\.txt"
    r"|\.overlap\.txt|\.parquet)",
    "peaks": r"(_peaks)?\.(narrow|broad)Peak",
}
# In turn: R1 or R2 with Illumina's optional chunk number, and the bare 1 or 2 of the archives.
MATE = re.compile(r"(?P<stem>.+)[._-](R(?P<named>[12])(?P<chunk>_\d{3})?|(?P<bare>[12]))")
LANE = re.compile(r"(_S\d+)?_L00\d$")

log = logging.getLogger(__name__)


def draft_sheet(sources: Sequence[Path], folder: Path) -> pd.DataFrame:
    """A row a file or pair of mates, with paths relative to the sheet's `folder`."""
    rows: list[dict[str, str]] = []
    mates: dict[tuple[Path, str, str], dict[str, tuple[str, str]]] = defaultdict(dict)
    for path, column, stem in _data_files(sources):
        typed = os.path.relpath(path.parent.resolve() / path.name, folder.resolve())
        if column == "fastq_1" and (mate := MATE.fullmatch(stem)):
            run = path.parent, mate["stem"], (mate["chunk"] or "") + path.suffix
            alone = mate["stem"] if mate["named"] else stem
            mates[run][mate["named"] or mate["bare"]] = typed, alone
        else:
            rows.append({"sample": stem, column: typed})
    for (_, stem, _), pair in mates.items():
        if len(pair) == 2:
            rows.append({"sample": stem, "fastq_1": pair["1"][0], "fastq_2": pair["2"][0]})
        else:
            rows += [{"sample": alone, "fastq_1": typed} for typed, alone in pair.values()]
    if not rows:
        raise InputError(f"No FASTQ, BAM, call or peak file is in {', '.join(map(str, sources))}.")
    sheet = pd.DataFrame(rows).fillna("")
    _require_one_file_a_name(sheet)
    sheet["sample"] = [LANE.sub("", name) for name in sheet["sample"]]
    columns = ["sample", *(name for name in PATH_COLUMNS if name in sheet)]
    return sheet[columns].sort_values(columns, ignore_index=True)


def join_metadata(sheet: pd.DataFrame, path: Path) -> pd.DataFrame:
    """The sheet with the columns of a table that has a row a sample."""
    table = read_table(path, required=("sample",))
    table = table.drop(columns=[name for name in PATH_COLUMNS if name in table]).drop_duplicates()
    listed = Counter(table["sample"])
    refuse(path, [f"sample '{name}' has {n} differing rows" for name, n in listed.items() if n > 1])
    drafted = set(sheet["sample"])
    for names, lack in ((drafted - set(listed), "metadata"), (set(listed) - drafted, "files")):
        if names:
            log.warning(f"{len(names)} samples have no {lack}: {', '.join(sorted(names)[:10])}")
    return sheet.merge(table, on="sample", how="left").fillna("")


def _data_files(sources: Sequence[Path]) -> Iterator[tuple[Path, str, str]]:
    """Each file with its column and the rest of its name. One named outright may be any calls."""
    found = {
        path: path == source
        for source in sources
        for path in (sorted(source.rglob("[!.]*")) if source.is_dir() else [source])
    }
    for path, named in found.items():
        for column, ending in ENDINGS.items():
            if match := re.fullmatch(rf"(.+?){ending}(\.gz)?", path.name, flags=re.IGNORECASE):
                yield path, column, match[1]
                break
        else:
            if named:
                yield path, "calls", Path(path.name.removesuffix(".gz")).stem


def _require_one_file_a_name(sheet: pd.DataFrame) -> None:
    """Rows of one name are summed, which is safe only for the chunks and lanes of FASTQ files."""
    problems = []
    for name, rows in sheet[sheet.duplicated("sample", keep=False)].groupby("sample"):
        files = [next(filter(None, row)) for row in rows.drop(columns="sample").to_numpy()]
        chunks = {match[0] for file in files if (match := re.search(r"_R1_\d{3}\.", file))}
        if len(chunks) < len(files):
            problems.append(f"{' and '.join(files)} would all be '{name}'; give only one of them")
    refuse("The list of files", problems)
