"""A user's own table of sites by samples: Parquet, CSV, TSV or xlsx."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet as pq

from epiclock.arrays import Floats
from epiclock.errors import InputError, refuse
from epiclock.io.cells import find_separator, open_bytes, read_pages, text_rows
from epiclock.io.numbers import PLAIN, parse_numbers
from epiclock.io.sites import Sites

MOST_UNTIDY_BYTES = 200_000_000
HEAD_BYTES = 1 << 20
CHROMOSOME_NAMES = {"chr", "chrom", "chromosome", "seqnames"}
POSITION_NAMES = {"pos", "position"}
OTHER_LABEL = re.compile(r"^(chr\w+?)[_.](\d+)$", flags=re.IGNORECASE)

Table = tuple[Floats, list[str], list[str]]


def read_site_table(path: Path) -> tuple[Floats, list[str], list[str], Sites | None]:
    """Values (samples by sites, NaN where blank), samples, labels, and sites in genome order."""
    values, samples, labels = _read_values(path)
    if not values.size:
        raise InputError(f"{path} needs a column of sites, then a column for each sample.")
    if (
        all(PLAIN.fullmatch(name) and 0 <= float(name) <= 1 for name in samples)
        and len(samples) > 1
        and "." in "".join(samples)
    ):
        raise InputError(f"{path} has numbers in place of a header. Add a row of sample names.")
    if np.isinf(values).any():
        raise InputError(f"{path} holds infinite values. Leave unmeasured cells empty.")
    refuse(path, _repeats("sample", samples) + _repeats("site", labels))
    try:
        sites, site_of_row = Sites.from_labels([OTHER_LABEL.sub(r"\1:\2", s) for s in labels])
    except ValueError:
        return values, samples, labels, None
    if len(sites) < len(labels):
        raise InputError(f"{path} lists a site under two spellings of its chromosome. Keep one.")
    order = np.argsort(site_of_row)
    for row in values:
        row[:] = row[order]
    return values, samples, sites.labels(), sites


def are_percentages(values: Floats) -> bool:
    """Whether methylation levels are on a scale of 0 to 100."""
    return bool(np.fmin.reduce(values, None) >= 0 and 10 < np.fmax.reduce(values, None) <= 100)


def _repeats(what: str, names: list[str]) -> list[str]:
    return [f"{what} '{name}' is listed {n} times" for name, n in Counter(names).items() if n > 1]


def _read_values(path: Path) -> Table:
    with open_bytes(path) as stream:
        head = stream.read(HEAD_BYTES)
    if head.startswith(b"PAR1"):
        return _from_parquet(path)
    try:
        return _from_tidy_text(path, head)
    except (pa.ArrowInvalid, UnicodeDecodeError, StopIteration):
        return _from_cells(path)


def _label_columns(names: list[str]) -> int:
    first = [name.lower() for name in [*names, "", ""][:2]]
    return 2 if first[0] in CHROMOSOME_NAMES and first[1] in POSITION_NAMES else 1


def _from_batches(names: list[str], batches: Iterable[pa.RecordBatch]) -> Table:
    width = _label_columns(names)
    labels: list[str] = []
    blocks = []
    for batch in batches:
        parts = zip(*(column.to_pylist() for column in batch.columns[:width]), strict=True)
        labels += [":".join(map(str, part)).strip() for part in parts]
        block = np.empty((len(names) - width, len(batch)), dtype=np.float32)
        for row, column in enumerate(batch.columns[width:]):
            block[row] = column.cast(pa.float32(), safe=False).to_numpy(zero_copy_only=False)
        blocks.append(block)
    values = np.concatenate(blocks, axis=1) if blocks else np.empty((0, 0), dtype=np.float32)
    return values, names[width:], labels


def _from_parquet(path: Path) -> Table:
    try:
        store = pq.ParquetFile(path)
        schema = store.schema_arrow
        # pandas writes its index last.
        indexes = (schema.pandas_metadata or {}).get("index_columns", [])
        texts = [field.name for field in schema if "string" in str(field.type)]
        names = texts[:1] + [name for name in schema.names if name not in (*texts[:1], *indexes)]
        batches = store.iter_batches(16384, columns=names, use_threads=False)
        if not texts:
            raise InputError(f"{path} has no column of site names.")
        return _from_batches(names, (batch.select(names) for batch in batches))
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError) as error:
        raise InputError(f"{path} is not a whole table of sites by samples: {error}") from error


def _from_tidy_text(path: Path, head: bytes) -> Table:
    """The quick way, for a header and then plain numbers."""
    text = head[: head.rfind(b"\n") + 1].decode("utf-8-sig")
    separator = find_separator(text)
    rows = islice(text_rows(text, separator), 2)
    (number, header), (_, first) = next(rows), next(rows)
    names = _with_corner(header, first)
    width = _label_columns(names)
    types = {f"f{at}": pa.string() if at < width else pa.float32() for at in range(len(names))}
    if len(names) != len(first) or not all(names[1:]):
        raise pa.ArrowInvalid("the first row is not the header")

    def batches() -> Iterator[pa.RecordBatch]:
        with open_bytes(path) as stream:
            yield from pyarrow.csv.open_csv(
                stream,
                pyarrow.csv.ReadOptions(
                    use_threads=False,
                    block_size=1 << 24,
                    skip_rows=number,
                    column_names=list(types),
                ),
                pyarrow.csv.ParseOptions(delimiter=separator),
                pyarrow.csv.ConvertOptions(column_types=types),
            )

    values, samples, labels = _from_batches(names, batches())
    if not all(labels):
        raise pa.ArrowInvalid("some rows are empty")
    return values, samples, labels


def _with_corner(header: list[str], first: list[str]) -> list[str]:
    """R writes no name above its row names."""
    return ["", *header] if len(header) == len(first) - 1 else header


def _from_cells(path: Path) -> Table:
    """The slow way, for workbooks, titles and decimal commas; it also names a bad cell."""
    rows = next(filter(None, read_pages(path, MOST_UNTIDY_BYTES).values()), [])
    filled = [sum(map(bool, cells)) for _, cells in rows[:100]]
    if len(rows) < 2:
        return np.empty((0, 0), dtype=np.float32), [], []
    start = next(at for at, count in enumerate(filled) if count >= max(max(filled) - 1, 1))
    body = rows[start + 1 :]
    names = _with_corner(rows[start][1], rows[-1][1])
    used = [
        at for at in range(len(names)) if names[at] or any(any(c[at : at + 1]) for _, c in body)
    ]
    uneven = [number for number, cells in body if len(cells) != len(names)]
    refuse(path, [f"row {number} does not have {len(names)} cells" for number in uneven])
    width = _label_columns([names[at] for at in used])
    values = np.empty((len(used[width:]), len(body)), dtype=np.float32)
    for row, at in enumerate(used[width:]):
        numbers, faults = parse_numbers([cells[at] for _, cells in body])
        refuse(path, [f"row {body[i][0]}, {names[at]}: {fault}" for i, fault in faults.items()])
        values[row] = numbers
    labels = [":".join(cells[at] for at in used[:width]) for _, cells in body]
    return values, [names[at] for at in used[width:]], labels
