"""The tags that compare a read with its genome, as Bismark writes them: NM, MD and XM.

Both functions take the read by an anchor that reads it along the top strand.
"""

import numpy as np

from epiclock.arrays import Bytes, Ints
from epiclock.reads.cutsite.bits import (
    count_bits,
    first_bits,
    lowest_bit,
    without_lowest_bit,
)
from epiclock.reads.cutsite.cigars import DELETION, INSERTION, MATCH
from epiclock.reads.cutsite.compiled import inlined
from epiclock.reads.cutsite.planes import bases, forward_bases

# By purine + 2 * strong + 4 * unknown.
BASE_LETTERS = np.frombuffer(b"TACGNNNN", dtype=np.uint8)
# By methylated + 2 * CpG + 4 * CHG + 8 * unknown context.
CALL_LETTERS = np.frombuffer(b"hHzZxXzZuUzZuUzZ", dtype=np.uint8)


@inlined
def _put_number(out: Bytes, at: int, number: int) -> int:
    if number < 100:
        out[at] = 48 + number // 10
        at += number >= 10
        out[at] = 48 + number % 10
        return at + 1
    power = 100
    while 10 * power <= number:
        power *= 10
    while power:
        out[at] = 48 + number // power % 10
        at, power = at + 1, power // 10
    return at


@inlined
def _letter(purine: int, strong: int, unknown: int, bit: int) -> int:
    return int(
        BASE_LETTERS[purine >> bit & 1 | (strong >> bit & 1) << 1 | (unknown >> bit & 1) << 2]
    )


@inlined
def put_mismatches(
    out: Bytes, at: int, text: Ints, place: int, planes: Ints, read: int, operations: Ints
) -> tuple[int, int]:
    """Write MD's text. Return where it ends, and NM, which counts conversions too."""
    edits = base = run_start = 0
    for operation in operations:
        size, kind = operation >> 4, operation & 15
        if kind == INSERTION:
            edits, base, run_start = edits + size, base + size, run_start + size
        elif kind == DELETION:
            at = _put_number(out, at, base - run_start)
            out[at] = ord("^")
            purine, strong, unknown = forward_bases(text, place)
            for bit in range(size):
                out[at + 1 + bit] = _letter(purine, strong, unknown, bit)
            at, edits, place, run_start = at + 1 + size, edits + size, place + size, base
        else:
            for done in range(0, size, 64):
                purine, strong, unknown = forward_bases(text, place + done)
                own = bases(planes, read, base + done)
                differs = purine ^ own[0] | strong ^ own[1] | unknown | own[2]
                differs &= first_bits(size - done)
                edits += count_bits(differs)
                while differs:
                    bit = lowest_bit(differs)
                    differs = without_lowest_bit(differs)
                    at = _put_number(out, at, base + done + bit - run_start)
                    out[at] = _letter(purine, strong, unknown, bit)
                    at, run_start = at + 1, base + done + bit + 1
            base, place = base + size, place + size
    return _put_number(out, at, base - run_start), edits


@inlined
def put_calls(
    calls: Bytes, text: Ints, place: int, planes: Ints, read: int, operations: Ints, bottom: int
) -> None:
    """Write XM's text. Context is always the genome's, also beside a gap."""
    for at in range(len(calls)):
        calls[at] = ord(".")
    # On the bottom strand a cytosine is a purine, and its context lies before it.
    flip, direction, base = -bottom, 1 - 2 * bottom, 0
    for operation in operations:
        size, kind = operation >> 4, operation & 15
        for done in range(0, size if kind == MATCH else 0, 64):
            purine, strong, unknown = forward_bases(text, place + done)
            own_purine, methylated, own_unknown = bases(planes, read, base + done)
            called = strong & ~(purine ^ flip | own_purine ^ flip | unknown | own_unknown)
            called &= first_bits(size - done)
            purine, strong, unknown = forward_bases(text, place + done + direction)
            cpg = (purine ^ flip) & strong
            purine, strong, later_unknown = forward_bases(text, place + done + 2 * direction)
            chg, unknown = (purine ^ flip) & strong, unknown | later_unknown
            while called:
                bit = lowest_bit(called)
                called = without_lowest_bit(called)
                context = (cpg >> bit & 1) << 1 | (chg >> bit & 1) << 2 | (unknown >> bit & 1) << 3
                calls[base + done + bit] = CALL_LETTERS[context | methylated >> bit & 1]
        base += size * (kind != DELETION)
        place += size * (kind != INSERTION)
