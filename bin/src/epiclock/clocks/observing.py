"""Finding a clock's sites in a sample's calls or in a matrix, on the clock's build or another."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from epiclock.clocks.clock import Clock
from epiclock.clocks.readings import (
    Observation,
    Reading,
    normalise_quantiles,
    read_neighbours,
    read_other_strand,
    read_sites,
)
from epiclock.errors import InputError
from epiclock.io.chain import Chain, lift
from epiclock.io.chromosomes import canonical_build
from epiclock.io.counts import POOLED, UNKNOWN, Counts
from epiclock.io.matrix import Matrix
from epiclock.io.sites import Sites

# Fractions without reads are carried as counts this deep, which keeps nine digits.
NOMINAL_DEPTH = 10**9
# Imputed or batch-corrected fractions may lie this far outside 0 to 1.
OVERSHOOT = 0.5


@dataclass(frozen=True, eq=False)
class Observer:
    """Reads one clock's sites from data on `genome`."""

    clock: Clock
    genome: str
    chains: list[Chain] | None = None

    def __post_init__(self) -> None:
        if self._lifts and not self.chains:
            raise InputError(
                f"Clock {self.clock.name} is on genome build {self.clock.genome}, but the data is "
                f"on {self.genome}. Give --chain, or import a table lifted to {self.genome}."
            )

    @property
    def _lifts(self) -> bool:
        builds = {canonical_build(self.genome), canonical_build(self.clock.genome)}
        return self.clock.sites is not None and len(builds) > 1

    @cached_property
    def _placements(self) -> list[tuple[Sites, Sites | None]]:
        """Where the clock's sites, and those that it is normalised on, may lie in the data."""
        clock = self.clock
        if clock.sites is None:
            raise InputError(
                f"Clock {clock.name} was trained on a table without coordinates. "
                "Give a table with the same row names as --matrix."
            )
        panel = clock.normalisation.sites if clock.normalisation else None
        if not (self._lifts and self.chains):
            return [(clock.sites, panel)]
        # A chain file does not name its builds, so both of its directions are tried.
        return [
            (lift(clock.sites, way, clock.pooled), panel and lift(panel, way, clock.pooled))
            for way in (self.chains, [chain.inverted() for chain in self.chains])
        ]

    def in_counts(self, counts: Counts) -> Observation:
        clock = self.clock
        tried = [
            (read_sites(counts, sites, clock.pooled, clock.least_depth), sites, panel)
            for sites, panel in self._placements
        ]
        reading, sites, panel = max(tried, key=lambda found: found[0].observed)
        if clock.normalisation and panel:
            ranked = read_sites(counts, panel, clock.pooled, clock.least_depth).values
            values = normalise_quantiles(reading.values, ranked, clock.normalisation.target)
            reading = Reading(values, reading.depths)
        neighbours = other_strand = None
        if clock.covariance is None:
            neighbours = read_neighbours(counts, sites[np.isnan(reading.values)])
            if not (clock.pooled or clock.normalisation):
                other_strand = read_other_strand(counts, sites)
        return Observation(reading, neighbours, other_strand, int(np.sum(sites.positions == 0)))

    def in_matrix(self, matrix: Matrix, row: int) -> Observation:
        # A trained clock knows its own scale, and flags a sample that is off it.
        if self.clock.covariance is None and np.any(
            abs(matrix.values[row] - 0.5) > 0.5 + OVERSHOOT
        ):
            raise InputError(
                f"Clock {self.clock.name} needs methylated fractions, but the matrix has values "
                f"from {np.nanmin(matrix.values[row]):.3g} to {np.nanmax(matrix.values[row]):.3g} "
                f"for sample '{matrix.samples[row]}'. Convert them to lie between 0 and 1."
            )
        if self.clock.sites is None or matrix.sites is None:
            names = self.clock.sites.labels() if self.clock.sites else self.clock.labels
            column_of = {label: column for column, label in enumerate(matrix.labels)}
            columns = np.array([column_of.get(name, -1) for name in names])
            return Observation(Reading(np.append(matrix.values[row], np.nan)[columns], None))
        found = self.in_counts(_as_counts(matrix, matrix.sites, row))
        if matrix.has_reads:
            return found
        return replace(found, reading=Reading(found.reading.values, None))


def _as_counts(matrix: Matrix, sites: Sites, row: int) -> Counts:
    if matrix.sample_reads is not None:
        methylated, total = matrix.sample_reads(row)
    else:
        values = matrix.values[row].astype(np.float64)
        total = np.isfinite(values) * NOMINAL_DEPTH
        methylated = np.rint(np.nan_to_num(values) * NOMINAL_DEPTH).astype(np.int64)
    strand = np.full(len(sites), POOLED if matrix.pooled else UNKNOWN, dtype=np.int8)
    return Counts(sites, strand, methylated, total, matrix.genome)[total > 0]
