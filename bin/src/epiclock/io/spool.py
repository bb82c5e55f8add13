"""Samples' reads parked on disk, so that no input has to be parsed twice or held in memory."""

import os
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from epiclock.arrays import Ints
from epiclock.io.sites import Sites


@dataclass(frozen=True)
class _Parked:
    chromosomes: tuple[str, ...]
    keys_offset: int
    reads_offset: int


class Spool:
    """A nameless file in `folder`. Samples put with the same `Sites` object share its keys."""

    def __init__(self, folder: Path | None) -> None:
        self._file = tempfile.TemporaryFile(dir=folder)  # noqa: SIM115 (see close)
        self._parked: dict[str, _Parked] = {}
        self._last_put: tuple[Sites | None, int] = None, 0
        self._last_found: tuple[Sites | None, int, Ints] = None, 0, np.empty(0, dtype=np.int64)

    def close(self) -> None:
        self._file.close()

    def put(self, sample: str, sites: Sites, reads: Ints) -> None:
        """`reads` holds a row of methylated and a row of total reads."""
        if sites is not self._last_put[0]:
            self._last_put = sites, self._append(sites.keys)
        narrow = reads.astype(np.min_scalar_type(reads.max(initial=0)))
        self._parked[sample] = _Parked(sites.chromosomes, self._last_put[1], self._append(narrow))

    def get(self, sample: str, wanted: Sites) -> Ints:
        """The sample's two rows at the wanted sites, zero where it has no read."""
        parked = self._parked[sample]
        if self._last_found[:2] != (wanted, parked.keys_offset):
            sites = Sites(parked.chromosomes, self._load(parked.keys_offset))
            self._last_found = wanted, parked.keys_offset, sites.find(wanted)
        return reads_at(self._load(parked.reads_offset), self._last_found[2])

    def _append(self, array: Ints) -> int:
        offset = self._file.seek(0, os.SEEK_END)
        np.save(self._file, array)
        return offset

    def _load(self, offset: int) -> Ints:
        self._file.seek(offset)
        return np.asarray(np.load(self._file))


def reads_at(reads: Ints, found: Ints) -> Ints:
    """The columns of `reads` that `Sites.find` found, and zeros for those that it did not."""
    if not reads.size:
        return np.zeros((len(reads), len(found)), dtype=reads.dtype)
    return np.asarray(reads.take(found, axis=1) * (found >= 0))
