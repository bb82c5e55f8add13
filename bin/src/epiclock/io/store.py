"""Parquet files that say what they hold, in which format version, on which genome build."""

import json
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from epiclock.errors import InputError
from epiclock.io.files import whole_file

HEADER_KEY = b"epiclock"


def write_store(
    path: Path, table: pa.Table, kind: str, version: int, header: dict[str, Any], **options: Any
) -> None:
    """Write `table` under a header, which must name the `genome`. Options go to pyarrow."""
    described = json.dumps({"kind": kind, "format_version": version, **header})
    with whole_file(path) as scratch:
        pq.write_table(
            table.replace_schema_metadata({HEADER_KEY: described}),
            scratch,
            **{"compression": "zstd", **options},
        )


def open_store(path: Path, kind: str, version: int) -> tuple[pq.ParquetFile, dict[str, Any]]:
    """The file and its header, if it is a store of this kind that this release can read."""
    try:
        store = pq.ParquetFile(path)
    except pa.ArrowInvalid as error:
        raise InputError(f"{path} is cut short or is not Parquet. Write it again.") from error
    header = json.loads((store.metadata.metadata or {}).get(HEADER_KEY, "{}"))
    if header.get("kind") != kind:
        raise InputError(f"{path} is not an epiclock {kind} file.")
    if header["format_version"] > version:
        raise InputError(f"{path} was written by a newer epiclock. Upgrade to read it.")
    return store, header
