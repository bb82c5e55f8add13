"""Mice of several tissues and studies, as a matrix or as counts, at any size and without reads."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from epiclock.arrays import Floats, Ints
from epiclock.io.counts import Counts
from epiclock.simulate.methylome import Effects, Landscape, Methylome, Study, named_rng

TISSUES = ("liver", "blood", "kidney", "lung", "muscle", "adipose", "heart", "cortex")
YOUNGEST, OLDEST = 1.5, 30.0
PACE_SD = 0.06


def biological_age(rng: np.random.Generator, months: Floats) -> Floats:
    """Each animal ages at a pace of its own."""
    return np.asarray(months * rng.lognormal(0, PACE_SD, len(months)))


@dataclass(frozen=True, eq=False)
class Population:
    """`animals` has the columns of a sample sheet, and `biological_age` in months.

    Edit that column to plant an effect: levels and reads are drawn when they are asked for.
    """

    animals: pd.DataFrame
    methylome: Methylome
    studies: dict[str, Study]

    def _of(self, row: int, *columns: str) -> list[Any]:
        return [self.animals[column].iat[row] for column in columns]

    def levels(self, row: int) -> Floats:
        return self.methylome.levels(*self._of(row, "sample", "biological_age", "tissue", "study"))

    def _draw(self, row: int) -> tuple[str, Floats, Study]:
        sample, study = self._of(row, "sample", "study")
        return sample, self.levels(row), self.studies[study]

    def counts_of(self, row: int, pooled: bool = False) -> Counts:
        return self.methylome.counts(*self._draw(row), pooled=pooled)

    def counts(self, pooled: bool = False) -> Iterator[Counts]:
        """Each animal's counts in turn."""
        return (self.counts_of(row, pooled) for row in range(len(self.animals)))

    def reads(self) -> tuple[Ints, Ints]:
        """Methylated and total reads, samples by sites, strands pooled."""
        shape = (2, len(self.animals), len(self.methylome.landscape.sites))
        reads = np.empty(shape, dtype=np.uint16)
        for row in range(len(self.animals)):
            reads[0, row], reads[1, row] = self.methylome.pooled_reads(*self._draw(row))
        return reads[0], reads[1]

    def values(self) -> Floats:
        """Measured fractions, samples by sites, float32; NaN where no read fell."""
        return fractions(*self.reads())


def fractions(methylated: Ints, total: Ints) -> Floats:
    with np.errstate(invalid="ignore"):
        return np.asarray(np.divide(methylated, total, dtype=np.float32))


def draw_animals(
    rng: np.random.Generator, samples: int, tissues: int, studies: int
) -> pd.DataFrame:
    months = rng.uniform(YOUNGEST, OLDEST, samples).round(1)
    study = np.arange(samples) * studies // samples
    # A study takes two neighbouring tissues, or more if some would otherwise be left out.
    tissues_a_study = max(2, -(-tissues // studies))
    tissue = (study * tissues // studies + np.arange(samples) % tissues_a_study) % tissues
    return pd.DataFrame(
        {
            "sample": [f"mouse{number:04}" for number in range(1, samples + 1)],
            "age_months": months,
            "tissue": np.array(TISSUES)[tissue],
            "study": [f"study{number + 1}" for number in study],
            "sex": rng.choice(["female", "male"], samples),
        }
    )


def simulate_population(
    samples: int,
    sites: int,
    tissues: int = 3,
    studies: int = 3,
    depth: float = 30.0,
    size_selection: bool = False,
    seed: int = 1,
    effects: Effects | None = None,
) -> Population:
    """With `size_selection`, studies differ in depth and keep different parts of the sites."""
    rng = named_rng(seed, "animals")
    animals = draw_animals(rng, samples, tissues, studies)
    animals["biological_age"] = biological_age(rng, animals["age_months"])
    protocols = {
        name: _selective_study(name, depth, seed) if size_selection else Study(name, depth)
        for name in animals["study"].unique()
    }
    return Population(animals, Methylome(Landscape.random(sites, seed), seed, effects), protocols)


def _selective_study(name: str, depth: float, seed: int) -> Study:
    rng = named_rng(seed, "protocol", name)
    shortest = int(rng.integers(30, 120))
    return Study(name, depth * rng.uniform(0.5, 1.5), (shortest, shortest + 150))
