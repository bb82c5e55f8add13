import numpy as np
import pysam
import pytest

from epiclock.reads.founders.rule import FATES, Hits, choose_founders
from epiclock.reads.founders.selection import edit_distance
from epiclock.reads.founders.shares import expected_reads


@pytest.mark.parametrize(
    ("found", "fate", "tied"),
    [
        ({}, "unplaced", 0),
        ({1: (3, 500)}, "placed", 0b010),
        ({0: (1, 500), 1: (0, 503), 2: (0, 500)}, "placed", 0b110),
        ({0: (0, 500), 2: (2, 9000)}, "discordant", 0b001),
        ({0: (0, 9000, "repeated"), 1: (0, 500)}, "ambiguous", 0b011),
        ({0: (1, 9000, "repeated"), 1: (0, 500)}, "placed", 0b010),
    ],
)
def test_the_rule(found, fate, tied):
    hits = Hits.none(3, 1)
    for founder, (distance, start, *repeated) in found.items():
        hits.distance[founder], hits.repeated[founder] = distance, bool(repeated)
        hits.first[founder], hits.last[founder] = start, start + 99
    choice = choose_founders(hits)
    assert (FATES[choice.fate[0]], choice.tied[0]) == (fate, tied)
    assert not tied or tied >> choice.founder[0] & 1


@pytest.mark.parametrize(
    ("cigar", "bases", "tags", "distance"),
    [
        ("6M", "ATGTTA", "NM:i:2 MD:Z:1C1C2 XM:Z:.z.h.. XG:Z:CT", 0),
        ("6M", "ACGTTA", "NM:i:1 MD:Z:1T4 XM:Z:...... XG:Z:CT", 0),
        ("6M", "AGGTTA", "NM:i:1 MD:Z:1T4 XM:Z:...... XG:Z:CT", 1),
        ("6M", "ATATTA", "NM:i:2 MD:Z:1C0G3 XM:Z:..z... XG:Z:GA", 1),
        ("3M2D3M", "ATGTTA", "NM:i:3 MD:Z:1C1^CT3 XM:Z:.z.... XG:Z:CT", 2),
        ("3M1I2M", "ATGTTA", "NM:i:2 MD:Z:1C3 XM:Z:.z.... XG:Z:CT", 1),
    ],
)
def test_distance_is_blind_to_methylation(cigar, bases, tags, distance):
    header = pysam.AlignmentHeader.from_references(["chr1"], [100])
    line = f"read 0 chr1 1 40 {cigar} * 0 0 {bases} * XR:Z:CT {tags}".replace(" ", "\t")
    assert edit_distance(pysam.AlignedSegment.fromstring(line, header)) == distance


def test_tied_reads_do_not_pull_shares_towards_the_mean():
    reads = expected_reads({0b001: 90, 0b010: 10, 0b111: 900}, 3)
    np.testing.assert_allclose(reads, [900, 100, 0], atol=0.01)
