"""Founder strains with SNPs and indels, and animals that are mosaics of them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from epiclock.arrays import Bytes, Floats, Ints
from epiclock.io.files import whole_file
from epiclock.io.genome import cpg_positions
from epiclock.simulate.genome import BASES, Sequences, random_places
from epiclock.simulate.molecules import Library
from epiclock.simulate.reads import Reads, simulate_reads

LONGEST_INDEL = 6
TRANSITIONS = bytes.maketrans(b"ACGT", b"GTAC")


@dataclass(frozen=True, eq=False)
class Haplotype:
    """`origins` has the 0-based reference position of each base, -1 where it was inserted."""

    sequences: dict[str, Bytes]
    origins: dict[str, Ints]


@dataclass(frozen=True, eq=False)
class Founders:
    """`variants` has chrom, pos (0-based), ref, alt and carriers: a bit for each of `names`."""

    reference: Sequences
    names: Sequence[str]
    variants: pd.DataFrame

    def haplotype(self, founder: int | Ints) -> Haplotype:
        """One founder's genome, or a mosaic that names the founder at each variant."""
        carried = self.variants[(self.variants["carriers"].to_numpy() >> founder) & 1 == 1]
        haplotype = Haplotype({}, {})
        for chrom, reference in self.reference.items():
            applied = _apply(reference, carried[carried["chrom"] == chrom])
            haplotype.sequences[chrom], haplotype.origins[chrom] = applied
        return haplotype

    def mosaic(self, rng: np.random.Generator, segments: int = 12) -> Ints:
        """The founder at each variant, in runs of random length."""
        breaks = np.sort(rng.integers(len(self.variants), size=segments - 1))
        segment = np.searchsorted(breaks, np.arange(len(self.variants)))
        return rng.integers(len(self.names), size=segments)[segment]

    def write_vcf(self, path: Path) -> None:
        """As the Mouse Genomes Project does: a column a strain, and no `chr` in the names."""
        variants = self.variants
        columns = {
            "#CHROM": variants["chrom"].str.removeprefix("chr"),
            "POS": variants["pos"] + 1,
            "ID": ".",
            "REF": variants["ref"],
            "ALT": variants["alt"],
            "QUAL": ".",
            "FILTER": "PASS",
            "INFO": ".",
            "FORMAT": "GT:FI",
        }
        for bit, name in enumerate(self.names):
            columns[name] = np.where(variants["carriers"].to_numpy() >> bit & 1, "1/1:1", "0/0:1")
        with whole_file(path) as scratch, scratch.open("w") as vcf:
            vcf.write("##fileformat=VCFv4.2\n")
            pd.DataFrame(columns).to_csv(vcf, sep="\t", index=False)


def simulate_founders(
    reference: Sequences,
    names: Sequence[str],
    seed: int = 1,
    snp_rate: float = 0.012,
    indel_rate: float = 0.002,
    cpg_loss: float = 0.15,
) -> Founders:
    """Rates are over all founders; `cpg_loss` is the share of CpGs that become TG or CA in some.

    C57BL_6J, if it is named, is the reference itself.
    """
    rng = np.random.default_rng(seed)
    variants = pd.concat(
        [
            _variants(rng, sequence, snp_rate, indel_rate, cpg_loss).assign(chrom=chrom)
            for chrom, sequence in reference.items()
        ],
        ignore_index=True,
    )
    bits = 1 << np.flatnonzero(np.array(names) != "C57BL_6J")
    shared = (rng.random((len(variants), len(bits))) < 0.15) @ bits
    return Founders(
        reference, names, variants.assign(carriers=shared | rng.choice(bits, len(shared)))
    )


def simulate_animal(
    haplotypes: Sequence[Haplotype], levels: Floats, count: int, library: Library, seed: int = 1
) -> Reads:
    """Reads of an animal, with their origins and calls on the reference.

    The CpG at reference position p has the level `levels[p % len(levels)]`. Calls at CpGs that an
    indel made are left out, and an origin in an insertion is -1.
    """
    copies = [(haplotype, chrom) for haplotype in haplotypes for chrom in haplotype.sequences]
    sequences = {str(n): haplotype.sequences[chrom] for n, (haplotype, chrom) in enumerate(copies)}
    origins = np.concatenate([haplotype.origins[chrom] for haplotype, chrom in copies])
    firsts = np.cumsum([0, *map(len, sequences.values())])
    own_levels = {
        name: levels[origins[first + cpg_positions(sequence)] % len(levels)]
        for first, (name, sequence) in zip(firsts, sequences.items(), strict=False)
    }
    reads = simulate_reads(sequences, own_levels, count, library, seed)
    chroms = pd.Categorical([chrom for _, chrom in copies])

    def lifted(table: pd.DataFrame, positions: pd.Series) -> Ints:
        places: Ints = firsts[table["chrom"].cat.codes.to_numpy()] + positions.to_numpy()
        return origins[places]

    calls, origin = reads.calls, reads.origin
    cytosine = lifted(calls, calls["pos"] - 1)
    partner = lifted(calls, calls["pos"] - 1 + calls["strand"])
    whole = (cytosine >= 0) & (partner == cytosine + calls["strand"])
    return replace(
        reads,
        calls=calls.assign(chrom=chroms[calls["chrom"].cat.codes], pos=cytosine + 1)[whole],
        origin=origin.assign(
            chrom=chroms[origin["chrom"].cat.codes],
            start=lifted(origin, origin["start"]),
            end=lifted(origin, origin["end"] - 1) + 1,
        ),
    )


def _variants(
    rng: np.random.Generator, sequence: Bytes, snp_rate: float, indel_rate: float, cpg_loss: float
) -> pd.DataFrame:
    cpgs = cpg_positions(sequence)
    lost = cpgs[rng.random(len(cpgs)) < cpg_loss]
    lost += rng.integers(2, size=len(lost))
    places = np.union1d(random_places(rng, len(sequence), snp_rate + indel_rate), lost)
    places = places[np.diff(places, append=len(sequence)) > LONGEST_INDEL]
    places = places[np.isin(sequence[places], BASES)]
    at_cpg = np.isin(places, lost)
    indel = ~at_cpg & (rng.random(len(places)) * (snp_rate + indel_rate) < indel_rate)
    growth = (
        indel * rng.integers(1, LONGEST_INDEL + 1, len(places)) * rng.choice([-1, 1], len(places))
    )
    transition = at_cpg | (rng.random(len(places)) < 0.5)
    other = BASES[(np.searchsorted(BASES, sequence[places]) + rng.integers(1, 4, len(places))) % 4]
    changed = np.where(transition, np.frombuffer(TRANSITIONS, np.uint8)[sequence[places]], other)
    first = np.where(indel, sequence[places], changed).tobytes().decode()
    filler = BASES[rng.integers(4, size=len(places) + LONGEST_INDEL)].tobytes().decode()
    text = sequence.tobytes().decode()
    rows = [
        (at, text[at : at + 1 + max(-size, 0)], first[row] + filler[row : row + max(size, 0)])
        for row, (at, size) in enumerate(zip(places.tolist(), growth.tolist(), strict=True))
    ]
    return pd.DataFrame(rows, columns=["pos", "ref", "alt"])


def _apply(reference: Bytes, variants: pd.DataFrame) -> tuple[Bytes, Ints]:
    text, pieces, done = reference.tobytes(), [], 0
    copies = np.ones(len(reference), dtype=np.int8)
    for at, ref, alt in zip(variants["pos"], variants["ref"], variants["alt"], strict=True):
        pieces += [text[done:at], alt.encode()]
        done = at + len(ref)
        copies[at], copies[at + 1 : done] = len(alt), 0
    origins = np.repeat(np.arange(len(reference), dtype=np.int32), copies)
    origins[1:][origins[1:] == origins[:-1]] = -1
    return np.frombuffer(b"".join([*pieces, text[done:]]), dtype=np.uint8), origins
