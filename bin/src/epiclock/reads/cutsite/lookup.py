"""Looking a read's seeds up in the index, where nearly all the time goes in waiting for memory."""

from epiclock.arrays import Ints
from epiclock.reads.cutsite.bits import first_bits, prefetch
from epiclock.reads.cutsite.compiled import inlined, step
from epiclock.reads.cutsite.extension import LONGEST_GAP
from epiclock.reads.cutsite.index import Tables
from epiclock.reads.cutsite.planes import ANCHORS_A_ROW, read_letters
from epiclock.reads.cutsite.seeds import FIRST_SEED, SEED_LENGTH, SEEDS, bucket_behind, bucket_of

# A row a seed: the two bounds of its bucket at each shift, and last how many sites those hold.
SIZE = 2 * (2 * LONGEST_GAP + 1)
BUCKETS_SHAPE = SEEDS, SIZE + 1
NOT_LOOKED_UP, SPENT = -1, 1 << 40
# Comparing this many sites costs less than looking for a rarer seed.
RARE_ENOUGH = 6
READS_WARMED, SEEDS_WARMED = 16, 2
AHEAD_SHAPE = READS_WARMED * SEEDS_WARMED


@inlined
def next_seed(
    bounds: Ints, read: Ints, length: int, widest: int, followed: int, buckets: Ints
) -> int:
    """A rare seed that has not been followed yet, or -1."""
    for seed in range(0 if followed else SEEDS):
        buckets[seed, SIZE] = NOT_LOOKED_UP
    rarest, fewest = -1, SPENT
    for seed in range(min(SEEDS, (length - FIRST_SEED) // SEED_LENGTH)):
        if buckets[seed, SIZE] == NOT_LOOKED_UP:
            _look_up(bounds, read, length, seed, widest, buckets)
        if buckets[seed, SIZE] < fewest:
            rarest, fewest = seed, buckets[seed, SIZE]
        if fewest <= RARE_ENOUGH:
            break
    if rarest >= 0:
        buckets[rarest, SIZE] = SPENT
    return rarest


@inlined
def bucket_at(buckets: Ints, seed: int, shift: int) -> tuple[int, int]:
    column = 2 * (LONGEST_GAP + shift)
    return buckets[seed, column], buckets[seed, column + 1]


@inlined
def _look_up(bounds: Ints, read: Ints, length: int, seed: int, widest: int, buckets: Ints) -> None:
    """Find a seed's buckets, as it lies and as a gap before it would shift it."""
    size = 0
    for shift in range(-widest, widest + 1):
        start, first, last = FIRST_SEED + seed * SEED_LENGTH - shift, 0, 0
        if 0 <= start <= length - SEED_LENGTH and (seed or not shift):
            purine, guanine, known = read_letters(read, start)
            if not ~known & first_bits(SEED_LENGTH):
                bucket = bucket_of(purine, guanine, SEED_LENGTH, seed, bounds)
                first, last = bounds[bucket], bounds[bucket + 1]
            elif not shift:
                size = SPENT
        column = 2 * (LONGEST_GAP + shift)
        buckets[seed, column], buckets[seed, column + 1] = first, last
        size += last - first
    buckets[seed, SIZE] = size


@step
def warm_up(tables: Tables, planes: Ints, anchors: Ints, ahead: Ints) -> None:
    """Bring the likeliest sites of the next few reads into the cache.

    A look-up is four reads of memory, each waiting on the last. Many look-ups can wait together.
    """
    count = len(anchors) * SEEDS_WARMED
    for at in range(count):
        anchor, seed = anchors[at // SEEDS_WARMED, 0], at % SEEDS_WARMED
        ahead[at] = bucket_behind(planes, anchor, SEED_LENGTH, seed, tables.bounds)
        prefetch(tables.bounds, ahead[at])
    for at in range(count):
        ahead[at] = tables.members[min(tables.bounds[ahead[at]], len(tables.members) - 1)]
    for at in range(count):
        prefetch(tables.carriers, ahead[at])
        row = tables.anchors[ahead[at]] // ANCHORS_A_ROW
        prefetch(tables.text, row - 1)
        prefetch(tables.text, row + 2)
