"""True methylation levels of any animal, and the read counts that a study would see of them."""

import zlib
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from epiclock.arrays import Bools, Floats, Ints
from epiclock.io.counts import BOTTOM, POOLED, TOP, Counts
from epiclock.io.genome import cpg_positions, is_mspi_site
from epiclock.io.sites import Sites
from epiclock.simulate.genome import Genome

AUTOSOMES = 19
CHROMOSOME_LENGTH = 130_000_000
RARE_SHARE, RARE_CARRIERS = 0.04, 0.01
DEPTH_SPREAD = 0.28


def named_rng(seed: int, *names: str) -> np.random.Generator:
    """Draws that depend on the names alone, and not on what else is simulated."""
    return np.random.default_rng([seed, *(zlib.crc32(name.encode()) for name in names)])


@dataclass(frozen=True, eq=False)
class Landscape:
    """CpGs, named by their top C, on MspI fragments. A fragment's CpGs share level and reads."""

    sites: Sites
    fragment_of_site: Ints
    fragment_length: Ints
    fragment_in_island: Bools
    # Strands (top, bottom) by sites: whether a read from the fragment's end gets that far.
    in_reach: Bools

    @classmethod
    def random(cls, count: int, seed: int = 1) -> Self:
        """`count` CpGs in clusters along 19 chromosomes, with no sequence behind them."""
        rng = named_rng(seed, "landscape")
        fragment = np.cumsum(np.r_[False, rng.random(count - 1) < 0.2])
        fragments = int(fragment[-1]) + 1
        steps = 1 + rng.geometric(1 / 14, count)
        # Half of the fragments touch their neighbour, as those of an island do.
        far = rng.random(fragments) < 0.5
        gaps = rng.geometric(min(fragments / (1.5 * AUTOSOMES * CHROMOSOME_LENGTH), 0.1), fragments)
        place = np.cumsum(steps) + np.cumsum(far * np.minimum(gaps, 2_000_000))[fragment]
        codes = fragment * AUTOSOMES // fragments
        positions = 3_000_000 + place - place[np.searchsorted(codes, codes)]
        sites, _ = Sites.build([f"chr{n + 1}" for n in range(AUTOSOMES)], codes, positions)
        lengths = rng.integers(40, 260, fragments)
        return cls(sites, fragment, lengths, rng.random(fragments) < 0.5, np.ones((2, count), bool))

    @classmethod
    def of_genome(cls, genome: Genome, read_length: int = 100) -> Self:
        """Every CpG of a simulated genome, in order."""
        codes, positions, fragment, lengths, in_island, in_reach = [], [], [], [], [], []
        fragments = 0
        islands = genome.islands
        for code, (name, sequence) in enumerate(genome.sequences.items()):
            cpgs = cpg_positions(sequence)
            cuts = np.r_[0, cpgs[is_mspi_site(sequence, cpgs)], len(sequence)]
            own = np.searchsorted(cuts, cpgs, side="right") - 1
            edges = islands.loc[islands["chrom"] == name, ["start", "end"]].to_numpy().ravel()
            codes.append(np.full(len(cpgs), code))
            positions.append(cpgs + 1)
            fragment.append(own + fragments)
            fragments += len(cuts) - 1
            lengths.append(np.diff(cuts))
            in_island.append(np.searchsorted(edges, (cuts[:-1] + cuts[1:]) // 2) % 2 == 1)
            in_reach.append([cpgs - cuts[own] < read_length, cuts[own + 1] - cpgs < read_length])
        sites, _ = Sites.build(list(genome.sequences), np.hstack(codes), np.hstack(positions))
        return cls(sites, *map(np.hstack, (fragment, lengths, in_island, in_reach)))

    def by_chromosome(self, levels: Floats) -> dict[str, Floats]:
        return {name: levels[rows] for name, rows in self.sites.by_chromosome()}


@dataclass(frozen=True)
class Study:
    """How one laboratory sequences: mean reads a CpG, and the fragment sizes that it keeps."""

    name: str = "study"
    depth: float = 30.0
    sizes: tuple[int, int] = (20, 300)

    def recovery(self, lengths: Ints) -> Floats:
        """The share of fragments of each length that survives size selection."""
        inside = np.minimum(lengths - self.sizes[0], self.sizes[1] - lengths)
        return np.asarray(0.5 + 0.5 * np.tanh(inside.astype(np.float32) / 8))


@dataclass(frozen=True)
class Effects:
    """The share of fragments that change with age, and standard deviations in log odds."""

    ageing_share: float = 0.08
    age: float = 0.4
    tissue: float = 0.3
    study: float = 0.15
    individual: float = 0.25


class Methylome:
    """Log odds of methylation = site + age + tissue + study + individual."""

    def __init__(self, landscape: Landscape, seed: int = 1, effects: Effects | None = None):
        self.landscape, self.seed, self.effects = landscape, seed, effects or Effects()
        rng = named_rng(seed, "methylome")
        fragment, fragments = landscape.fragment_of_site, len(landscape.fragment_length)
        low = rng.random(fragments) < np.where(landscape.fragment_in_island, 0.8, 0.1)
        ageing = rng.random(fragments) < self.effects.ageing_share
        # Ageing fragments start nearer the middle, and most drift towards it.
        mode = np.where(low, -3.8, 2.2) * np.where(ageing, 0.4, 1) + rng.normal(0, 0.7, fragments)
        direction = np.where(low ^ (rng.random(fragments) < 0.2), 1, -1)
        slope = ageing * direction * self.effects.age * rng.gamma(4, 1 / 4, fragments)
        self.rare = np.flatnonzero(
            (low & ~ageing)[fragment] & (rng.random(len(fragment)) < RARE_SHARE)
        )
        self.baseline = (mode[fragment] + rng.normal(0, 0.4, len(fragment))).astype(np.float32)
        self.baseline[self.rare] = -12
        self.slope = (slope[fragment] * rng.uniform(0.5, 1.5, len(fragment))).astype(np.float32)
        self._linear_share = rng.beta(1, 2, fragments).astype(np.float32)[fragment]
        self._shifts: dict[tuple[str, str], Floats] = {}

    def _by_fragment(self, *names: str) -> Floats:
        rng = named_rng(self.seed, *names)
        return rng.standard_normal(len(self.landscape.fragment_length), dtype=np.float32)

    def _shift(self, kind: str, name: str) -> Floats:
        if (kind, name) not in self._shifts:
            self._shifts[kind, name] = self._by_fragment(kind, name)
        return self._shifts[kind, name]

    def levels(
        self, sample: str, months: float, tissue: str = "liver", study: str = "study"
    ) -> Floats:
        """Each CpG's true level in one sample, whose biological age is `months`."""
        fragment = self.landscape.fragment_of_site
        shift = (
            self.effects.tissue * self._shift("tissue", tissue)
            + self.effects.study * self._shift("study", study)
            + self.effects.individual * self._by_fragment("individual", sample)
        )
        logarithmic, linear = float(np.log((months + 1) / 11) / 0.7), float(months - 10) / 8
        course = logarithmic + self._linear_share * (linear - logarithmic)
        pace = (1 + 0.2 * self._shift("pace", tissue))[fragment]
        levels = 1 / (1 + np.exp(-(self.baseline + shift[fragment] + self.slope * pace * course)))
        carried = named_rng(self.seed, "rare", sample).random(len(self.rare)) < RARE_CARRIERS
        levels[self.rare[carried]] = 0.5
        return np.asarray(levels)

    @cached_property
    def _abundance(self) -> Floats:
        return np.asarray(np.exp(0.3 * self._by_fragment("abundance")))

    def _depth(self, rng: np.random.Generator, study: Study) -> Floats:
        """Expected reads of each fragment in one library."""
        expected = study.depth * study.recovery(self.landscape.fragment_length) * self._abundance
        spread = np.exp(DEPTH_SPREAD * rng.standard_normal(len(expected), dtype=np.float32))
        return np.asarray(expected * spread * rng.lognormal(0, 0.15))

    def pooled_reads(self, sample: str, levels: Floats, study: Study) -> tuple[Ints, Ints]:
        """Methylated and total reads at every CpG, both strands together; 0 where unmeasured."""
        from epiclock.simulate.binomial import draw_binomial  # The demo can do without numba.

        rng = named_rng(self.seed, "reads", sample)
        total = rng.poisson(self._depth(rng, study))[self.landscape.fragment_of_site]
        return draw_binomial(rng, total, levels), total

    def counts(
        self, sample: str, levels: Floats, study: Study, pooled: bool = False, genome: str = "mm10"
    ) -> Counts:
        """What a caller would report: a row a measured cytosine, or a CpG if `pooled`."""
        sites = self.landscape.sites
        if pooled:
            methylated, total = self.pooled_reads(sample, levels, study)
            strand = np.full(len(sites), POOLED, dtype=np.int8)
        else:
            rng = named_rng(self.seed, "reads", sample)
            depth = self._depth(rng, study)
            reads = rng.poisson(depth / 2, (2, len(depth)))[:, self.landscape.fragment_of_site]
            total = (reads * self.landscape.in_reach).T.ravel()
            methylated = rng.binomial(total, np.repeat(levels, 2))
            strand = np.tile(np.array([TOP, BOTTOM], dtype=np.int8), len(sites))
            sites = Sites(sites.chromosomes, np.column_stack([sites.keys, sites.keys + 1]).ravel())
        counts = Counts(
            sites, strand, methylated.astype(np.uint32), total.astype(np.uint32), genome
        )
        return counts[total > 0]

    def ageing_sites(self) -> pd.DataFrame:
        """The CpGs that change with age: their level at 10 months, and slope in log odds."""
        ageing = self.slope != 0
        level = 1 / (1 + np.exp(-self.baseline[ageing]))
        labels = self.landscape.sites[ageing].labels()
        return pd.DataFrame({"site": labels, "level": level, "slope": self.slope[ageing]})
