"""The sites that are confident in nearly all samples, found in one pass over the samples."""

import math

import numpy as np

from epiclock.arrays import Bools
from epiclock.io.sites import Sites

# Ruled-out sites are shed once they are this share, so that samples in between share one list.
SHED_SHARE = 0.1


def samples_needed(samples: int, share: float) -> int:
    return max(math.ceil(samples * share - 1e-9), 1)


class SiteFilter:
    """Counts the samples in which each site is confident.

    A site may fail in only a few samples. Once more than that have been seen, no new site can
    qualify and the candidates only shrink, so the union of all samples' sites is never held.
    """

    def __init__(self, most_samples: int, share: float) -> None:
        self._share = share
        self._failures_allowed = most_samples - samples_needed(most_samples, share)
        self._seen = 0
        self._hits = np.empty(0, dtype=np.int32)
        self.candidates = Sites((), np.empty(0, dtype=np.int64))

    @property
    def is_open(self) -> bool:
        """Whether a site that the next sample is the first to show could still qualify."""
        return self._seen <= self._failures_allowed

    def add_sites(self, confident: Sites) -> None:
        """Count a sample while `is_open`."""
        known = self.candidates
        self.candidates, site_of_row = Sites.build(
            known.chromosomes + confident.chromosomes,
            np.concatenate([known.codes, confident.codes + len(known.chromosomes)]),
            np.concatenate([known.positions, confident.positions]),
        )
        hits = np.zeros(len(self.candidates), dtype=np.int32)
        hits[site_of_row[: len(known)]] = self._hits
        hits[site_of_row[len(known) :]] += 1
        self._hits = hits
        self._seen += 1

    def add_at_candidates(self, confident: Bools) -> None:
        """Count any later sample."""
        self._hits += confident
        self._seen += 1
        possible = self._hits >= self._seen - self._failures_allowed
        if np.count_nonzero(possible) < (1 - SHED_SHARE) * len(possible):
            self.candidates, self._hits = self.candidates[possible], self._hits[possible]

    def passing(self) -> Sites:
        return self.candidates[self._hits >= samples_needed(self._seen, self._share)]
