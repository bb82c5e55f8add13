"""Tables that people type or save, and the result tables that they open."""

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from xopen import xopen

from epiclock.arrays import Floats
from epiclock.errors import InputError, refuse
from epiclock.io.cells import ROWS_SNIFFED, Row, column_name, read_pages
from epiclock.io.files import whole_file
from epiclock.io.numbers import PLAIN, parse_numbers

MOST_BYTES = 500_000_000
ROWS_AT_ONCE = 1 << 16

# Text that a spreadsheet would run as a formula is written after an apostrophe.
FORMULA = re.compile(r"'*[=+\-@].", flags=re.DOTALL)


def read_table(
    path: Path, required: Sequence[str] = (), most_bytes: int = MOST_BYTES
) -> pd.DataFrame:
    """A CSV, TSV or xlsx table as stripped strings, indexed by the row numbers of the file.

    Column names are in lower_snake_case. Titles, comments and empty rows are passed over.
    """
    header, *body = _from_header(path, read_pages(path, most_bytes), required)
    names = [column_name(cell) for cell in header[1]]
    body = [row for row in body if row[1] != header[1] and not _is_comment(row[1])]
    repeated = [name for name, count in Counter(names).items() if name and count > 1]
    refuse(
        path,
        [f"two columns are named '{name}'; rename or delete one" for name in repeated]
        + [problem for row in body if (problem := _misshapen(row, names))],
    )
    columns = {
        name: [_unguarded(cells[place]) if place < len(cells) else "" for _, cells in body]
        for place, name in enumerate(names)
        if name
    }
    return pd.DataFrame(columns, index=pd.Index([row[0] for row in body], name="row"), dtype=str)


def read_numbers(path: Path, table: pd.DataFrame, column: str) -> Floats:
    """A column of `read_table`'s result as floats, NaN where it is blank or NA."""
    values, faults = parse_numbers(table[column].tolist())
    refuse(path, [f"row {table.index[at]}, {column}: {fault}" for at, fault in faults.items()])
    return np.array(values, dtype=np.float64)


def write_table(path: Path, frame: pd.DataFrame) -> None:
    """Write the columns, not the index, as TSV (CSV if so named), with NA for missing values."""
    separator = "," if path.suffix.lower() == ".csv" else "\t"
    header = _cells(pd.Series(frame.columns, dtype=object), separator).to_pylist()
    with whole_file(path) as scratch, xopen(scratch, "wb", threads=0) as stream:
        stream.write(f"{separator.join(header)}\n".encode())
        for start in range(0, len(frame), ROWS_AT_ONCE):
            part = frame.iloc[start : start + ROWS_AT_ONCE]
            columns = [_cells(column, separator) for _, column in part.items()]
            lines = pc.binary_join_element_wise(
                *columns, separator, null_handling="replace", null_replacement="NA"
            )
            text = pc.binary_join(pa.ListArray.from_arrays([0, len(lines)], lines), "\n")
            stream.write(text[0].as_buffer())
            stream.write(b"\n")


def _cells(column: pd.Series, separator: str) -> pa.Array:
    """A column as it is written, null where it is missing."""
    is_number = column.dtype.kind in "iuf"
    if not is_number and not isinstance(column.dtype, pd.StringDtype):
        column = column.astype(object).map(str, na_action="ignore").astype(object)
    cells = pa.array(column, from_pandas=True).cast(pa.string())
    if isinstance(cells, pa.ChunkedArray):
        cells = cells.combine_chunks()
    if is_number or not _holds_any(cells, f'=+-@"\r\n{separator}'):
        return cells
    distinct = cells.dictionary_encode()
    written = [_written(text, separator) for text in distinct.dictionary.to_pylist()]
    return pa.array(written, pa.string()).take(distinct.indices)


def _holds_any(cells: pa.Array, characters: str) -> bool:
    content = cells.buffers()[2].to_pybytes() if cells.buffers()[2] else b""
    return any(character in content for character in characters.encode())


def _written(text: str, separator: str) -> str:
    if FORMULA.match(text) and not PLAIN.fullmatch(text):
        text = f"'{text}"
    if separator in text or '"' in text or "\n" in text or "\r" in text:
        return '"' + text.replace('"', '""') + '"'
    return text


def _unguarded(text: str) -> str:
    return text[1:] if text.startswith("'") and FORMULA.match(text) else text


def _is_comment(cells: list[str]) -> bool:
    return cells[0].startswith("# ") or (
        cells[0].startswith("#") and len(cells) > 1 and not any(cells[1:])
    )


def _misshapen(row: Row, names: list[str]) -> str:
    number, cells = row
    if any(cells[len(names) :]):
        return (
            f"row {number} has {len(cells)} cells under {len(names)} column names; "
            "put quotes around any value that holds the separator"
        )
    for cell in cells:
        if "\n" in cell and (
            len(cells) < len(names) or len(re.findall(r"[\t,;]", cell)) >= max(len(names) - 1, 1)
        ):
            return f"row {number} opens a quote that swallows the rows below it; close it"
    return ""


def _from_header(path: Path, pages: dict[str, list[Row]], required: Sequence[str]) -> list[Row]:
    """The rows from the header down, on the one page that has the required columns."""
    pages = {title: rows for title, rows in pages.items() if rows}
    if not pages:
        raise InputError(f"{path} is empty.")
    starts = {title: _header_index(rows, required) for title, rows in pages.items()}
    found = {title: pages[title][start:] for title, start in starts.items() if start is not None}
    if required and len(found) > 1:
        raise InputError(
            f"{path}: worksheets {', '.join(map(repr, found))} each hold such a table. "
            "Join them, or hide all but one."
        )
    if found:
        return next(iter(found.values()))
    rows = next(iter(pages.values()))
    header = rows[_header_index(rows, ()) or 0][1]
    absent = [name for name in required if name not in map(column_name, header)]
    raise InputError(
        f"{path} has no column named {' or '.join(map(repr, absent))}. "
        f"Its header holds: {', '.join(filter(None, header))[:300]}. Add or rename the column."
    )


def _header_index(rows: list[Row], required: Sequence[str]) -> int | None:
    """The first row that names the required columns and is too wide to be a title."""
    head = [cells for _, cells in rows[:ROWS_SNIFFED]]
    filled = [0 if _is_comment(cells[:1]) else sum(map(bool, cells)) for cells in head]
    naming = [at for at, cells in enumerate(head) if set(required) <= set(map(column_name, cells))]
    wide = [at for at in naming if filled[at] > max(filled) / 2]
    return next(iter(wide or naming), None)
