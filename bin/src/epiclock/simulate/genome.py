"""A mouse-like genome: CpG-poor sequence with CpG islands and families of repeats."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from epiclock.arrays import Bytes, Ints
from epiclock.io.genome import cpg_positions

Sequences = Mapping[str, Bytes]

BASES = np.frombuffer(b"ACGT", dtype=np.uint8)
A, C, G, T = BASES
COMPLEMENT = np.frombuffer(bytes.maketrans(b"ACGT", b"TGCA"), dtype=np.uint8)
ISLAND_LENGTH = 1000


@dataclass(frozen=True)
class RepeatFamily:
    name: str
    length: int
    divergence: float
    share_of_genome: float


REPEAT_FAMILIES = (
    RepeatFamily("old_line", 1500, 0.18, 0.14),
    RepeatFamily("old_sine", 190, 0.14, 0.07),
    RepeatFamily("young_line", 3000, 0.02, 0.07),
    RepeatFamily("young_ltr", 600, 0.005, 0.02),
)


@dataclass(frozen=True, eq=False)
class Genome:
    """Upper-case sequences, and where islands and repeats were planted in them.

    `features` has chrom, start, end (0-based, half open) and kind: `island` or a repeat family.
    """

    sequences: dict[str, Bytes]
    features: pd.DataFrame

    @property
    def islands(self) -> pd.DataFrame:
        return self.features[self.features["kind"] == "island"]


def simulate_genome(
    length: int = 1_000_000, chromosomes: int = 3, seed: int = 1, island_spacing: int = 40_000
) -> Genome:
    """About `length` bases in all, in equal chromosomes chr1, chr2, ..."""
    rng = np.random.default_rng(seed)
    ancestors = [_random_bases(rng, family.length, 0.54, 0.6) for family in REPEAT_FAMILIES]
    sequences, features = {}, []
    for number in range(1, chromosomes + 1):
        sequence = _random_bases(rng, length // chromosomes, gc=0.43, cpg_kept=0.2)
        planted = {
            family.name: _copies(rng, family, ancestor, len(sequence))
            for family, ancestor in zip(REPEAT_FAMILIES, ancestors, strict=True)
        }
        islands = max(1, len(sequence) // island_spacing)
        planted["island"] = _random_bases(rng, islands * ISLAND_LENGTH, 0.64, 0.8).reshape(
            islands, ISLAND_LENGTH
        )
        features.append(_plant(rng, sequence, planted).assign(chrom=f"chr{number}"))
        sequences[f"chr{number}"] = sequence
    table = pd.concat(features, ignore_index=True)
    return Genome(sequences, table[["chrom", "start", "end", "kind"]])


def _random_bases(rng: np.random.Generator, length: int, gc: float, cpg_kept: float) -> Bytes:
    bounds = np.cumsum([1 - gc, gc, gc]) / 2 * 256
    base_of_byte = BASES[np.searchsorted(bounds, np.arange(256), side="right")]
    sequence = base_of_byte[rng.integers(256, size=length, dtype=np.uint8)]
    # A CpG decays by deamination of either strand's cytosine.
    cpgs = cpg_positions(sequence)
    decayed = cpgs[rng.random(len(cpgs)) > cpg_kept]
    bottom = rng.integers(2, size=len(decayed))
    sequence[decayed + bottom] = np.where(bottom, A, T)
    return sequence


def _copies(rng: np.random.Generator, family: RepeatFamily, ancestor: Bytes, room: int) -> Bytes:
    copies = np.tile(ancestor, (int(room * family.share_of_genome / family.length), 1))
    substitute(rng, copies, family.divergence)
    flipped = rng.random(len(copies)) < 0.5
    copies[flipped] = reverse_complement(copies[flipped])
    return copies


def _plant(rng: np.random.Generator, sequence: Bytes, planted: dict[str, Bytes]) -> pd.DataFrame:
    """Write every row of every array at a random place of its own."""
    kinds = rng.permutation(np.repeat(np.arange(len(planted)), [*map(len, planted.values())]))
    lengths = np.array([copies.shape[1] for copies in planted.values()])[kinds]
    gaps = np.sort(rng.integers(len(sequence) - lengths.sum(), size=len(kinds)))
    starts = gaps + np.cumsum(lengths) - lengths
    for kind, copies in enumerate(planted.values()):
        sequence[starts[kinds == kind, None] + np.arange(copies.shape[1])] = copies
    names = np.array(list(planted))[kinds]
    return pd.DataFrame({"start": starts, "end": starts + lengths, "kind": names})


def random_places(rng: np.random.Generator, size: int, rate: float) -> Ints:
    """Indices below `size`, about `rate` of them."""
    return rng.integers(max(size, 1), size=int(rng.poisson(size * -np.log1p(-rate))))


def substitute(rng: np.random.Generator, bases: Bytes, rate: float) -> Ints:
    """Change bases to others at `rate`, in place. Returns the flat indices that changed."""
    places = random_places(rng, bases.size, rate)
    shift = rng.integers(1, 4, size=len(places))
    bases.flat[places] = BASES[(np.searchsorted(BASES, bases.flat[places]) + shift) % 4]
    return places


def reverse_complement(bases: Bytes) -> Bytes:
    """Of one sequence, or of each row."""
    return COMPLEMENT[bases[..., ::-1]]
