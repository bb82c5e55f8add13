"""The Kruskal-Wallis test of two groups, as a signed normal score."""

import math

import numpy as np
from scipy import stats

from epiclock.arrays import Bools, Floats, Ints

# With fewer ways to assign the animals, no outcome is as rare as 5%, whatever chi-squared says.
FEWEST_ASSIGNMENTS = 40


def is_tiny(treated: Bools) -> bool:
    return math.comb(len(treated), int(treated.sum())) < FEWEST_ASSIGNMENTS


def rank_score(values: Floats, treated: Bools, blocks: Ints) -> float:
    """Positive if the treated rank higher. In one block, its square is Kruskal and Wallis's H.

    With more blocks, mean and variance are those of shuffling the groups within each.
    """
    # Equal predictions must stay tied through the rounding errors of a fit.
    ranks = stats.rankdata(values.round(9))
    score = variance = 0.0
    for block in np.unique(blocks):
        inside, chosen = ranks[blocks == block], treated[blocks == block]
        if len(inside) > 1:
            score += (inside[chosen] - inside.mean()).sum()
            variance += chosen.sum() * (~chosen).sum() / len(inside) * inside.var(ddof=1)
    if not variance:
        return 0.0
    if is_tiny(treated):
        return math.copysign(stats.norm.isf(_exact_p(ranks, treated) / 2), score)
    return score / math.sqrt(variance)


def _exact_p(ranks: Floats, treated: Bools) -> float:
    found = stats.permutation_test(
        (ranks[treated], ranks[~treated]),
        lambda first, second: abs(first.mean() - second.mean()),
        alternative="greater",
    )
    return float(found.pvalue)
