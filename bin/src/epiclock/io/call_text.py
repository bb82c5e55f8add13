"""Reading a text call file a block at a time, in whichever layout it has."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv

from epiclock.arrays import Ints
from epiclock.errors import InputError
from epiclock.io.arrow import to_numpy
from epiclock.io.call_layouts import BISMARK, LAYOUTS, METHYLDACKEL, WITHOUT_COUNTS, Calls, Layout
from epiclock.io.cells import open_bytes

HEAD_BYTES = 1 << 16
BLOCK_BYTES = 1 << 24
LARGEST_NUMBER = 2**31 - 1
BOM = b"\xef\xbb\xbf"
NOT_A_ROW = re.compile(rb"\s*$|#|track\b|browser\b")


@dataclass(frozen=True)
class CallFile:
    path: Path
    layout: Layout
    separator: bytes
    fields: int
    header_bytes: int
    #: Rows one base wide that may be 0-based cytosines, as they are read, or 1-based whole CpGs.
    ambiguous: bool = False

    def blocks(self) -> Iterator[tuple[list[str], Ints, Calls]]:
        """For each block: its chromosomes' names, each row's index among them, and the rows."""
        offset = self.header_bytes
        with open_bytes(self.path) as stream:
            stream.read(offset)
            while block := stream.read(BLOCK_BYTES) + stream.readline(HEAD_BYTES):
                if block.strip():
                    try:
                        yield self._parse(block)
                    except pa.ArrowInvalid as error:
                        raise self._bad_line(block, offset) from error
                offset += len(block)

    def _parse(self, block: bytes) -> tuple[list[str], Ints, Calls]:
        if self.layout.also_parted_by:
            block = block.replace(self.layout.also_parted_by, self.separator)
        names = [str(place) for place in range(self.fields)]
        for name, (place, _) in self.layout.columns.items():
            names[place] = name
        types = {name: kind for name, (_, kind) in self.layout.columns.items()}
        table = pyarrow.csv.read_csv(
            pa.BufferReader(block),
            pyarrow.csv.ReadOptions(use_threads=False, column_names=names),
            pyarrow.csv.ParseOptions(delimiter=self.separator.decode()),
            pyarrow.csv.ConvertOptions(
                column_types=types, include_columns=list(types), null_values=[]
            ),
        )
        calls = self.layout.convert(table)
        if (
            calls.positions.min() < 1
            or max(calls.positions.max(), calls.total.max()) > LARGEST_NUMBER
            or np.any(
                (calls.methylated > calls.total) | (calls.methylated < 0) & (calls.total != 0)
            )
        ):
            raise pa.ArrowInvalid("a position or a count is impossible")
        chrom = table["chrom"].combine_chunks()
        return chrom.dictionary.to_pylist(), to_numpy(chrom.indices), calls

    def _bad_line(self, block: bytes, offset: int) -> InputError:
        """Name the first line of a block that cannot be read, found by halving."""
        lines = block.splitlines()
        low, high = 0, len(lines)
        while high - low > 1:
            middle = (low + high) // 2
            try:
                if any(lines[low:middle]):
                    self._parse(b"\n".join(lines[low:middle]) + b"\n")
                low = middle
            except pa.ArrowInvalid:
                high = middle
        with open_bytes(self.path) as stream:
            sizes = [BLOCK_BYTES] * (offset // BLOCK_BYTES) + [offset % BLOCK_BYTES]
            before = sum(stream.read(size).count(b"\n") for size in sizes)
        return InputError(
            f"{self.path}, line {before + low + 1}: '{_shown(lines[low])}' is not a possible row "
            f"of the {self.layout.name} layout. Correct it, or copy the file again."
        )


def open_call_file(path: Path, format: str | None) -> CallFile | None:
    """The file with its layout, from its first rows; None if it has no rows."""
    with open_bytes(path) as stream:
        head = stream.read(HEAD_BYTES) + stream.readline(HEAD_BYTES)
    if b"\0" in head:
        raise InputError(f"{path} is not a call file: it is not plain or gzipped UTF-8 text.")
    lines = head.removeprefix(BOM).splitlines(keepends=True)
    start = next((at for at, line in enumerate(lines) if _is_row(line)), None)
    if start is None:
        if len(head) >= HEAD_BYTES or sum(not NOT_A_ROW.match(line) for line in lines) > 1:
            raise _unknown_layout(path, lines[0], format)
        return None
    first = lines[start].rstrip(b"\r\n")
    separator = next((mark for mark in (b"\t", b" ", b";") if mark in first), b",")
    rows = [_fields(line, separator) for line in lines[start:] if line.strip()]
    layout = _recognise(path, first, rows[0], format)
    fields = first.replace(layout.also_parted_by or separator, separator).count(separator) + 1
    header = b"".join(lines[:start])
    skipped = len(header) + len(BOM) * head.startswith(BOM)
    found = CallFile(path, layout, separator, fields, skipped)
    if layout in (BISMARK, METHYLDACKEL):
        rows = [row for row in rows if re.fullmatch(layout.row, " ".join(row), re.IGNORECASE)]
        return _settle_six_columns(found, header, rows, stated=bool(format))
    return found


def _is_row(line: bytes) -> bool:
    """Every layout has two whole numbers, or a position after a colon and one; no header does."""
    fields = re.split(rb"[\s,;:]", line)
    return not NOT_A_ROW.match(line) and sum(map(bytes.isdigit, fields)) >= 2


def _fields(line: bytes, separator: bytes) -> list[str]:
    text = line.decode(errors="replace").replace('"', "")
    return text.replace(separator.decode(), " ").split()


def _shown(line: bytes) -> str:
    return " ".join(line[:150].decode(errors="replace").split())


def _recognise(path: Path, line: bytes, fields: list[str], format: str | None) -> Layout:
    row = " ".join(fields)
    fitting = [layout for layout in LAYOUTS if re.fullmatch(layout.row, row, re.IGNORECASE)]
    for layout in fitting:
        if not format or layout.name == format:
            return layout
    if fitting:
        raise InputError(
            f"{path} is said to be {format}, but its rows are those of {fitting[0].name}. "
            "Correct or empty its cell in the format column."
        )
    if re.fullmatch(WITHOUT_COUNTS, row):
        raise InputError(
            f"{path} is a bedGraph of methylation levels without read counts, so no level's "
            "confidence can be judged. Use the coverage file (.cov.gz) of the same run."
        )
    raise _unknown_layout(path, line, format)


def _unknown_layout(path: Path, line: bytes, format: str | None) -> InputError:
    known = format or ", ".join(dict.fromkeys(layout.name for layout in LAYOUTS))
    return InputError(
        f"{path} has the row '{_shown(line)}', which fits no layout of call file ({known}). "
        "Use the file as its program wrote it."
    )


def _settle_six_columns(
    found: CallFile, header: bytes, rows: list[list[str]], stated: bool
) -> CallFile:
    """Bismark and MethylDackel write the same columns, one base apart.

    End minus start is 0 for Bismark's cytosines, 2 for MethylDackel's merged CpGs, and 1 both for
    0-based cytosines and for Bismark's merged CpGs. Those cannot start at neighbouring bases.
    """
    path = found.path
    _require_percentages(path, rows)
    if re.search(rb"CH[GH] (merged )?methylation", header):
        raise InputError(f"{path} holds no CpG calls, says its track line. Use the CpG file.")
    widths = {int(row[2]) - int(row[1]) for row in rows}
    if min(widths) > 2:
        raise InputError(f"{path} holds regions, not single CpGs. Use the calls they came from.")
    neighbours = any(int(b[1]) - int(a[1]) == 1 for a, b in pairwise(rows))
    if 0 in widths:
        layout = BISMARK
    elif 2 in widths or neighbours:
        layout = METHYLDACKEL
    elif stated:
        layout = found.layout
    else:
        return replace(found, layout=METHYLDACKEL, ambiguous=b"track" not in header)
    if stated and layout != found.layout:
        raise InputError(
            f"{path} is said to be {found.layout.name}, but its starts and ends are those of "
            f"{layout.name} (bismark counts from 1; methyldackel, and Bismark with --zero_based, "
            "from 0). Correct its cell in the format column."
        )
    return replace(found, layout=layout)


def _require_percentages(path: Path, rows: list[list[str]]) -> None:
    """The fourth column shows whether the last two really are methylated and unmethylated reads."""
    levels = [(row, int(row[4]), int(row[4]) + int(row[5])) for row in rows]
    wrong = {
        scale: [
            row
            for row, methylated, total in levels
            if total and abs(float(row[3]) * scale - 100 * methylated / total) > 1.01
        ]
        for scale in (1, 100)
    }
    if all(wrong.values()):
        raise InputError(
            f"{path} has the row '{' '.join(wrong[1][0])}', whose percentage does not follow from "
            "its last two columns. They must be the methylated and the unmethylated reads."
        )
