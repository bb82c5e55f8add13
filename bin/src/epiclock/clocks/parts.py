"""Shares of a validation, run as separate jobs and gathered again."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import pandas as pd
import pyarrow as pa

from epiclock.errors import InputError
from epiclock.io.store import open_store, write_store

KIND = "validation part"
FORMAT_VERSION = 1


@dataclass(frozen=True)
class Part:
    """Share `number`, from 1, of `count`."""

    number: int
    count: int

    @classmethod
    def parse(cls, text: str) -> Self:
        found = re.fullmatch(r"(\d{1,6})/(\d{1,6})", text.strip())
        if not found or not 1 <= int(found[1]) <= int(found[2]):
            raise InputError(f"--part takes I/N, with I from 1 to N, such as 2/8; not '{text}'.")
        return cls(int(found[1]), int(found[2]))

    @property
    def share(self) -> slice:
        # Dealt in turn, so that every part gets some of each model's slow fits.
        return slice(self.number - 1, None, self.count)


def write_part(
    folder: Path, part: Part, results: pd.DataFrame, genome: str, fingerprint: str
) -> None:
    header = {"genome": genome, "part": [part.number, part.count], "fingerprint": fingerprint}
    path = folder / f"part_{part.number}_of_{part.count}.parquet"
    write_store(path, pa.Table.from_pandas(results), KIND, FORMAT_VERSION, header)


def read_parts(places: Sequence[Path], fingerprint: str) -> pd.DataFrame:
    """Every part's rows, from files or their folders, in the order of a single run."""
    tables = {}
    for place in places:
        for path in sorted(place.rglob("part_*_of_*.parquet")) if place.is_dir() else [place]:
            store, header = open_store(path, KIND, FORMAT_VERSION)
            if header["fingerprint"] != fingerprint:
                raise InputError(
                    f"{path} was made from other data or options. Give every --part, and "
                    "--gather, the same matrix, sample sheet and options."
                )
            tables[Part(*header["part"])] = store.read().to_pandas()
    counts = {part.count for part in tables}
    if len(counts) != 1:
        found = "parts of runs split in different ways" if counts else "no part"
        raise InputError(f"--gather found {found} in {', '.join(map(str, places))}.")
    [count] = counts
    if absent := [f"{n}/{count}" for n in range(1, count + 1) if Part(n, count) not in tables]:
        raise InputError(f"--gather lacks part {', '.join(absent[:20])}. Run it with --part.")
    return pd.concat(tables.values()).sort_values("task", kind="stable", ignore_index=True)
