"""One age scale for humans and mice: relative age under the negative log-log transform."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np

from epiclock.arrays import Floats

LIFESPAN_YEARS = {"human": 120.0, "mouse": 4.0}
GESTATION_YEARS = {"human": 0.75, "mouse": 0.052}


@dataclass(frozen=True)
class AgeScale:
    """Ages are in years from birth, so prenatal ones are negative."""

    lifespan: dict[str, float] = field(default_factory=LIFESPAN_YEARS.copy)
    gestation: dict[str, float] = field(default_factory=GESTATION_YEARS.copy)

    def relative(self, years: Floats, species: Iterable[str]) -> Floats:
        """Between 0 at conception and 1 at the species' longest life."""
        gestation, span = self._constants(species)
        return (years + gestation) / span

    def scaled(self, years: Floats, species: Iterable[str]) -> Floats:
        return -np.log(-np.log(self.relative(years, species)))

    def years(self, scaled: Floats, species: Iterable[str]) -> Floats:
        gestation, span = self._constants(species)
        return np.exp(-np.exp(-scaled.astype(np.float64))) * span - gestation

    def _constants(self, species: Iterable[str]) -> tuple[Floats, Floats]:
        names = list(species)
        gestation = np.array([self.gestation.get(name, np.nan) for name in names])
        return gestation, gestation + [self.lifespan.get(name, np.nan) for name in names]


FROM_CONCEPTION = AgeScale()
FROM_BIRTH = AgeScale(gestation=dict.fromkeys(GESTATION_YEARS, 0.0))
