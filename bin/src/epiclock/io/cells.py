"""The cells of a text table or a workbook, before any row is taken for a header."""

import csv
import datetime
import io
import re
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import IO, Any

from isal import isal_zlib
from xopen import xopen

from epiclock.errors import InputError

# A row's number as its author sees it, and its cells.
Row = tuple[int, list[str]]

SEPARATORS = "\t,;|"
ROWS_SNIFFED = 100
MOST_WORKBOOK_CELLS = 10_000_000
WORKBOOK_MAGIC = b"PK\x03\x04"
OLD_WORKBOOK_MAGIC = b"\xd0\xcf\x11\xe0"
INVISIBLE = " \t\r\n\x1a\u00a0\u202f\u200b\u200e\u200f\ufeff"


@contextmanager
def open_bytes(path: Path) -> Iterator[IO[bytes]]:
    """A plain or compressed file. Damage to the compression is the user's to mend."""
    if path.is_dir():
        raise InputError(f"{path} is a folder, where a file is expected.")
    try:
        with xopen(path, "rb", threads=0) as stream:
            yield stream
    except (EOFError, zlib.error, isal_zlib.error, OSError) as error:  # type: ignore[misc]
        if getattr(error, "errno", None):
            raise
        raise InputError(f"{path} is cut short or damaged ({error}). Copy it again.") from error


def read_pages(path: Path, most_bytes: int) -> dict[str, list[Row]]:
    """The rows that hold anything, for each visible worksheet. A text file is one page."""
    with open_bytes(path) as stream:
        content = stream.read(most_bytes + 1)
    _require_size(path, len(content), most_bytes)
    if content.startswith(OLD_WORKBOOK_MAGIC):
        raise InputError(f"{path} is an old or locked Excel workbook. Save it as xlsx or CSV.")
    if content.startswith(WORKBOOK_MAGIC):
        return _workbook_pages(path, content, most_bytes)
    text = decode(path, content)
    try:
        return {"": list(text_rows(text, find_separator(text)))}
    except csv.Error as error:
        raise InputError(f"{path} is not a table ({error}). Look for an open quote.") from error


def column_name(header: str) -> str:
    """`Age (months)` is `age_months`."""
    return re.sub(r"[\W_]+", "_", header.lower()).strip("_")


def decode(path: Path, content: bytes) -> str:
    import charset_normalizer

    text = charset_normalizer.from_bytes(
        content, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=10.0
    ).best()
    if text is None or "\0" in str(text):
        raise InputError(f"{path} is not a text table. Save it as CSV in UTF-8, or as xlsx.")
    return str(text)


def find_separator(text: str) -> str:
    """The separator that cuts the most rows into the same number of cells."""

    def regularity(separator: str) -> tuple[int, int]:
        rows = islice(text_rows(text[:1_000_000], separator), ROWS_SNIFFED)
        try:
            widths = Counter(len(cells) for _, cells in rows if len(cells) > 1)
        except csv.Error:
            return 0, 0
        # A decimal comma cuts every row but the header, so the count of rows cut comes first.
        return widths.total(), max(widths.values(), default=0)

    best = max(SEPARATORS, key=regularity)
    if regularity(best)[0] * 2 >= regularity(" ")[0]:
        return best
    spaced = [len(cells) for _, cells in islice(text_rows(text[:1_000_000], " "), ROWS_SNIFFED)]
    return " " if len(set(spaced)) == 1 else best


def text_rows(text: str, separator: str) -> Iterator[Row]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    for number, cells in enumerate(reader, start=1):
        stripped = [cell.strip(INVISIBLE) for cell in cells]
        if any(stripped):
            yield number, stripped


def _require_size(path: Path, size: int, most_bytes: int) -> None:
    if size > most_bytes:
        raise InputError(
            f"{path} is over the limit of {most_bytes // 10**6} MB for this kind of table. "
            "Check that it is the file you meant."
        )


def _workbook_pages(path: Path, content: bytes, most_bytes: int) -> dict[str, list[Row]]:
    import openpyxl

    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            _require_size(path, sum(part.file_size for part in archive.infolist()), most_bytes)
        workbook = openpyxl.load_workbook(io.BytesIO(content), data_only=True)
    except (zipfile.BadZipFile, zlib.error, KeyError, OSError, SyntaxError) as error:
        raise InputError(f"{path} is not a whole xlsx workbook. Save it as xlsx or CSV.") from error
    visible = [page for page in workbook.worksheets if page.sheet_state == "visible"]
    return {page.title: _worksheet_rows(path, page) for page in visible}


def _worksheet_rows(path: Path, page: Any) -> list[Row]:
    if page.max_row * page.max_column > MOST_WORKBOOK_CELLS:
        raise InputError(
            f"{path}: worksheet '{page.title}' spans over {MOST_WORKBOOK_CELLS:,} cells. "
            "Delete its unused rows and columns, or save it as CSV."
        )
    grid = [[_cell_text(value) for value in row] for row in page.iter_rows(values_only=True)]
    # A value merged down a column belongs to each of its rows.
    for merged in page.merged_cells.ranges:
        for row in grid[merged.min_row : merged.max_row]:
            row[merged.min_col - 1] = grid[merged.min_row - 1][merged.min_col - 1]
    return [(number, cells) for number, cells in enumerate(grid, start=1) if any(cells)]


def _cell_text(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.15g}"
    if isinstance(value, datetime.datetime):
        return re.sub(r" 00:00:00$", "", str(value))
    return "" if value is None else str(value).strip(INVISIBLE)
