"""Values for the sites that a published clock needs and a sample lacks, and what they cost."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from epiclock.arrays import Floats
from epiclock.clocks.clock import Clock
from epiclock.clocks.readings import Observation, Reading
from epiclock.clocks.regions import find_regions

# The say of the sample's typical clock site, where an adjacent, deeply read CpG has a say of 1.
PRIOR_WEIGHT = 0.05
# The share of the variance between CpGs that even the closest neighbours leave unexplained.
NEIGHBOUR_FLOOR = 0.25
# How far the stand-ins of one region err together.
REGION_CORRELATION = 0.6
# The variance of a CpG between animals, before a reference cohort has told it.
USUAL_VARIANCE = 0.01
# The variance between the two strands of a CpG.
STRAND_VARIANCE = 0.003


@dataclass(frozen=True, eq=False)
class Reference:
    """A reference cohort's mean at each clock site (NaN if none measured it), and its variance."""

    means: Floats
    variances: Floats

    @classmethod
    def of(cls, readings: Sequence[Reading]) -> Self:
        measured, sums, squares = np.zeros((3, len(readings[0].values)))
        for reading in readings:
            measured += np.isfinite(reading.values)
            sums += np.nan_to_num(reading.values)
            squares += np.nan_to_num(reading.values) ** 2
        count = np.where(measured > 0, measured, np.nan)
        variances = (squares - sums**2 / count + USUAL_VARIANCE) / count
        return cls(sums / count, variances * (1 + 1 / count))


@dataclass(frozen=True, eq=False)
class Filled:
    """A value at every site, the variance that this adds to the score, and the sources used."""

    values: Floats
    variance: float
    sources: list[str]


def fill(clock: Clock, seen: Observation, reference: Reference | None) -> Filled:
    """Stand in for each missing site, from the best source that has it."""
    values = seen.reading.values
    missing = np.isnan(values)
    sums, support = seen.neighbours or (np.zeros(missing.sum()), np.zeros(missing.sum()))
    guesses, variances = _from_sample(clock.weights, values, sums, support)
    sources = np.where(support > PRIOR_WEIGHT, "neighbouring CpGs", "other clock sites")
    sources = sources.astype(object)
    better = {}  # from the worst to the best
    if clock.centres is not None and clock.spreads is not None:
        better["training means"] = clock.centres, clock.spreads**2
    if reference is not None:
        better["reference cohort"] = reference.means, reference.variances
    if seen.other_strand is not None:
        better["other strand"] = seen.other_strand.values, seen.other_strand.noise + STRAND_VARIANCE
    for source, (means, doubts) in better.items():
        known = np.isfinite(means[missing])
        guesses[known], variances[known] = means[missing][known], doubts[missing][known]
        sources[known] = source

    filled = values.copy()
    filled[missing] = guesses
    costs = clock.weights[missing] * np.sqrt(variances)
    together = np.bincount(find_regions(clock.sites, len(values))[missing], costs)
    variance = REGION_CORRELATION * together @ together + (1 - REGION_CORRELATION) * costs @ costs
    return Filled(filled, float(variance), sorted(set(sources)))


def _from_sample(
    weights: Floats, values: Floats, sums: Floats, support: Floats
) -> tuple[Floats, Floats]:
    """Neighbours, drawn toward the sample's measured clock sites of a similar weight.

    Sites that gain methylation with age mostly start low, and those that lose it start high.
    The largest weights go to sites that hardly leave 0 or 1.
    """
    missing = np.isnan(values)
    typical, spread = np.empty((2, len(values)))
    kinds = 2 * (weights > 0) + (np.abs(weights) > np.quantile(np.abs(weights), 0.75))
    for alike in (kinds == kind for kind in range(4)):
        # The two extremes keep a handful of sites from seeming certain.
        known = np.append(values[alike & ~missing], [0, 1])
        typical[alike], spread[alike] = known.mean(), known.var()
    unknown = PRIOR_WEIGHT / (support + PRIOR_WEIGHT)
    guesses = sums / (support + PRIOR_WEIGHT) + unknown * typical[missing]
    return guesses, spread[missing] * (NEIGHBOUR_FLOOR + (1 - NEIGHBOUR_FLOOR) * unknown)
