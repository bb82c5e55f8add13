"""The caller's quality figures, from the loop's counters to a counts file's tallies."""

import numpy as np

from epiclock.io.counts import Tallies
from epiclock.reads.pileup import FIGURES, LONGEST_READ, READ_A, READ_C, READ_G, READ_T, C, G

# By chance about 1% of reads start or end at an MspI site, and 5% in CpG islands.
FEWEST_CUT_SITE_READS = 0.1
READ_BASES = [READ_A, READ_C, READ_G, READ_T]


class Figures:
    def __init__(self) -> None:
        self.row = np.zeros(1, dtype=FIGURES)
        self._bases, self._calls = self.row["bases"][0], self.row["calls"][0]

    def __getitem__(self, name: str) -> int:
        return int(self.row[name].sum())

    @property
    def reads(self) -> int:
        return self["origins"]

    @property
    def counted_bases(self) -> int:
        return self["bases"]

    @property
    def mismatches(self) -> int:
        """Bases that differ from the reference other than by conversion. N is none."""
        pairs = self._bases[:, :, READ_BASES].sum(axis=0)
        return int(pairs.sum() - pairs.trace()) - self._converted

    @property
    def look_digested(self) -> bool:
        at_cut_sites = self["cut_site_starts"] + self["cut_site_ends"]
        return at_cut_sites >= FEWEST_CUT_SITE_READS * self.reads

    @property
    def _converted(self) -> int:
        return int(self._bases[0, C, READ_T] + self._bases[1, G, READ_A])

    def tallies(self, library: str, digested: bool, origins_known: bool) -> Tallies:
        unmethylated, methylated = self._calls.sum(axis=(0, 1)).tolist()
        unconverted = int(self._bases[0, C, READ_C] + self._bases[1, G, READ_G])
        # Kept by library, since one sample's runs may be of several kinds.
        of_library: Tallies = {"reads": self.reads, "cut_site_starts": self["cut_site_starts"]}
        if origins_known:
            origins = self.row["origins"].ravel().tolist()
            of_library["origins"] = dict(zip(("OT", "OB", "CTOT", "CTOB"), origins, strict=True))
        tallies = {
            "reads": self.reads,
            **{name: self[name] for name in ("off_genome", "mates_missing", "aligned_bases")},
            "counted_bases": self.counted_bases,
            "mismatches": self.mismatches,
            "calls": methylated + unmethylated,
            "non_cpg_converted": self._converted - unmethylated,
            "non_cpg_unconverted": unconverted - methylated,
            "libraries": {library: of_library},
            "by_position": {f"read_{mate + 1}": self._by_position(mate) for mate in (0, 1)},
        }
        if digested:
            tallies["end_repair_clipped"] = self["cut_site_ends"]
        return tallies

    def _by_position(self, mate: int) -> Tallies:
        calls = self._calls[mate, :LONGEST_READ]
        total = np.trim_zeros(calls.sum(axis=1), "b")
        return {"methylated": calls[: len(total), 1].tolist(), "total": total.tolist()}
