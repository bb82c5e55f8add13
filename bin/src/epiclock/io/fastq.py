"""FASTQ records in bulk, for compiled loops."""

import io
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import dnaio
import numpy as np
from isal import isal_zlib
from xopen import xopen

from epiclock.arrays import Bools, Bytes, Ints
from epiclock.errors import InputError

BLOCK_BYTES = 1 << 20
NAME, BASES, SEPARATOR, QUALITIES = range(4)


@dataclass(frozen=True, eq=False)
class Records:
    """`starts` and `ends` say where each record's four lines lie in `text`, less their breaks."""

    text: Bytes
    starts: Ints
    ends: Ints

    @classmethod
    def parse(cls, chunk: memoryview) -> Self:
        """ValueError, with the index of the first record at fault, unless all are whole."""
        text = np.frombuffer(bytes(chunk) if chunk[-1] == 10 else bytes(chunk) + b"\n", np.uint8)
        breaks = np.flatnonzero(text == 10)
        starts = np.append(0, breaks[:-1] + 1)
        ends = breaks - (text[breaks - 1] == 13)
        # Blank lines may follow the last record, whose own bases and qualities may be empty.
        count = -(-len(np.trim_zeros(ends - starts, "b")) // 4)
        if 4 * count > len(starts):
            raise ValueError(count - 1)
        starts, ends = (lines[: 4 * count].reshape(count, 4) for lines in (starts, ends))
        sizes = ends - starts
        whole = (text[starts[:, NAME]] == ord("@")) & (text[starts[:, SEPARATOR]] == ord("+"))
        whole &= sizes[:, BASES] == sizes[:, QUALITIES]
        if not whole.all():
            raise ValueError(int(whole.argmin()))
        return cls(text, starts, ends)

    def __len__(self) -> int:
        return len(self.starts)

    @property
    def lengths(self) -> Ints:
        return self.ends[:, BASES] - self.starts[:, BASES]

    def name(self, row: int) -> str:
        line = self.text[self.starts[row, NAME] + 1 : self.ends[row, NAME]]
        return line.tobytes().decode(errors="replace")

    def subset(self, kept: Bools) -> bytes:
        """Some records, as FASTQ text."""
        spans = zip(self.starts[kept, NAME], self.ends[kept, QUALITIES], strict=True)
        return b"".join(self.text[start:end].tobytes() + b"\n" for start, end in spans)


def read_records(paths: Sequence[Path]) -> Iterator[list[Records]]:
    """Blocks of one file, or of both mates' files in step."""
    files, done = " and ".join(map(str, paths)), 0
    with ExitStack() as stack:
        streams = [stack.enter_context(xopen(path, "rb", threads=0)) for path in paths]
        try:
            for chunks in _chunks(streams):
                block = [_parse(*pair, done) for pair in zip(paths, chunks, strict=True)]
                if len(block) == 2:
                    _require_mates(files, *block)
                done += len(block[0])
                if len(block[0]):
                    yield block
        except InputError:
            raise
        except (EOFError, isal_zlib.error, OSError) as error:
            raise InputError(f"{files}: cut short or damaged. Copy the reads again.") from error
        except (dnaio.UnknownFileFormat, OverflowError, ValueError) as error:
            raise InputError(f"{files}: not FASTQ, with four lines for every read.") from error


def _chunks(streams: Sequence[io.IOBase]) -> Iterator[Sequence[memoryview]]:
    if len(streams) == 2:
        return dnaio.read_paired_chunks(*streams, buffer_size=BLOCK_BYTES)  # type: ignore[call-arg]
    return zip(dnaio.read_chunks(streams[0], BLOCK_BYTES))  # type: ignore[arg-type]


def _parse(path: Path, chunk: memoryview, done: int) -> Records:
    try:
        return Records.parse(chunk if len(chunk) else memoryview(b"\n"))
    except ValueError as error:
        raise InputError(
            f"{path}: read {done + error.args[0] + 1:,} is not a whole FASTQ record. "
            "The file is cut short or is not FASTQ."
        ) from None


def _require_mates(files: str, first: Records, second: Records) -> None:
    if len(first) != len(second):
        raise InputError(f"{files} hold different numbers of reads. Give the two files of one run.")
    for row in (0, -1) if len(first) else ():
        names = first.name(row), second.name(row)
        if not dnaio.SequenceRecord(names[0], "").is_mate(dnaio.SequenceRecord(names[1], "")):
            raise InputError(
                f"{files} are out of step: {names[0]} is beside {names[1]}. "
                "Give the two files of one run, trimmed together."
            )
