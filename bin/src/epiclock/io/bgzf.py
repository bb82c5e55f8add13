"""Writing BAM from records that are already encoded, at the speed of ISA-L."""

import struct
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from isal import isal_zlib

from epiclock.arrays import Bytes
from epiclock.io.files import whole_file

BLOCK_BYTES = 0xFF00
BLOCK_HEADER = bytes.fromhex("1f8b08040000000000ff060042430200")
END_OF_FILE = BLOCK_HEADER + bytes.fromhex("1b00 0300 00000000 00000000")
LEVEL = 1


def compress(data: bytes | Bytes) -> bytes:
    """`data` as BGZF blocks. The results of any calls, joined, are valid."""
    view, parts = memoryview(data), []
    for start in range(0, len(view), BLOCK_BYTES):
        block = view[start : start + BLOCK_BYTES]
        packed = isal_zlib.compress(block, LEVEL, wbits=-15)
        size = struct.pack("<H", len(packed) + 25)
        parts += [
            BLOCK_HEADER,
            size,
            packed,
            struct.pack("<II", isal_zlib.crc32(block), len(block)),
        ]
    return b"".join(parts)


@contextmanager
def bam_file(path: Path, contigs: Mapping[str, int], lines: Iterable[str]) -> Iterator[BinaryIO]:
    """A BAM file that is ready for compressed records. `lines` are its header's other lines."""
    sequences = (f"@SQ\tSN:{name}\tLN:{length}" for name, length in contigs.items())
    text = "".join(f"{line}\n" for line in (*lines, *sequences)).encode()
    header = [b"BAM\1", struct.pack("<I", len(text)), text, struct.pack("<I", len(contigs))]
    for name, length in contigs.items():
        encoded = name.encode() + b"\0"
        header += [struct.pack("<I", len(encoded)), encoded, struct.pack("<I", length)]
    with whole_file(path) as scratch, scratch.open("wb") as file:
        file.write(compress(b"".join(header)))
        yield file
        file.write(END_OF_FILE)
