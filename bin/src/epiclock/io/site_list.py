"""A choice of a matrix's sites: a BED file, or a list of site names or positions."""

import re
from pathlib import Path

import numpy as np

from epiclock.arrays import Bools, Ints
from epiclock.errors import InputError, refuse
from epiclock.io.cells import Row, read_pages
from epiclock.io.chromosomes import canonical_chromosome
from epiclock.io.matrix import Matrix
from epiclock.io.sites import POSITION_BITS, POSITION_MASK, Sites

MOST_BYTES = 500_000_000
FEWEST_SITES = 2
# chr1 100 200 is BED; chr1 100, chr1:100 and chr1:100-200 count from 1.
BED = re.compile(r"([^\s:]+)\s+(\d{1,10})\s+(\d{1,10})(?:\s|$)")
POSITION = re.compile(r"(\S+?)(?::|\s+)(\d{1,10})(?:-(\d{1,10}))?(?:\s|$)")
JOINED = re.compile(r"(chr\w+?)[_.](\d{1,10})()(?:\s|$)", flags=re.IGNORECASE)
NOT_ROWS = ("#", "track", "browser")

Interval = tuple[str, int, int]


def listed_columns(path: Path, matrix: Matrix) -> Ints:
    """The matrix's columns that the file lists or covers. Either cytosine names a pooled CpG."""
    rows = _rows(path)
    if matrix.sites is None:
        names = {cells[0] for _, cells in rows}
        chosen = np.array([label in names for label in matrix.labels])
    else:
        chosen = _covered(matrix.sites, _intervals(path, rows), matrix.pooled)
    if chosen.sum() < FEWEST_SITES:
        examples = "; ".join(" ".join(cells[:3]) for _, cells in rows[:3])
        raise InputError(
            f"{path} ({examples}) holds {chosen.sum()} of the matrix's sites "
            f"({'; '.join(matrix.labels[:3])}), too few for a clock. "
            f"Check that it is on {matrix.genome} and names sites alike."
        )
    return np.flatnonzero(chosen)


def read_intervals(path: Path) -> list[Interval]:
    return _intervals(path, _rows(path))


def _rows(path: Path) -> list[Row]:
    rows = next(filter(None, read_pages(path, MOST_BYTES).values()), [])
    return [row for row in rows if not row[1][0].startswith(NOT_ROWS)]


def _intervals(path: Path, rows: list[Row]) -> list[Interval]:
    found = [(number, _interval(" ".join(cells).strip())) for number, cells in rows]
    first = next((number for number, interval in found if interval), 0)
    refuse(
        path,
        [
            f"row {number} is neither a BED interval nor a site such as chr1:3014928"
            for number, interval in found
            if interval is None and number > first
        ],
    )
    return [interval for _, interval in found if interval]


def _interval(line: str) -> Interval | None:
    """First and last base, from 1."""
    if found := BED.match(line):
        start, end = int(found[2]), int(found[3])
        # No BED interval is empty, so a start equal to the end is a position.
        return (found[1], min(start + 1, end), end) if start <= end else None
    if found := JOINED.match(line) or POSITION.match(line):
        return found[1], int(found[2]), int(found[3] or found[2])
    return None


def _covered(sites: Sites, intervals: list[Interval], pooled: bool) -> Bools:
    code_of = {name: code for code, name in enumerate(sites.chromosomes)}
    spellings = {name for name, _, _ in intervals}
    codes = {name: code_of.get(canonical_chromosome(name), -1) for name in spellings}
    spans = np.array([(codes[name], *ends) for name, *ends in intervals], np.int64).reshape(-1, 3)
    offsets, ends = spans[:, 0] << POSITION_BITS, spans[:, 1:].clip(1, POSITION_MASK)
    opened = np.searchsorted(sites.keys, offsets + ends[:, 0] - pooled)
    closed = np.searchsorted(sites.keys, offsets + ends[:, 1], side="right")
    size = len(sites) + 1
    depth = np.cumsum(np.bincount(opened, minlength=size) - np.bincount(closed, minlength=size))
    return depth[:-1] > 0
