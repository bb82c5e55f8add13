"""The epigenetic layers of the paper, and what each does to a gene."""

import re
from collections.abc import Iterable, Sequence

from epiclock.errors import InputError

METHYLATION = "DNAm"
# +1 where more signal represses a gene, -1 where it activates. Other marks have no known sign.
REPRESSION = {
    METHYLATION: 1,
    "H3K27me3": 1,
    "H3K9me3": 1,
    "H3K27ac": -1,
    "H3K36me3": -1,
    "H3K4me1": -1,
    "H3K4me3": -1,
}
NOT_IN_CLOCKS = ("H3K36me3", "H3K9me3")


def in_order(layers: Iterable[str]) -> list[str]:
    """Each layer once: the repressive ones, the activating ones, then any others."""
    return sorted(
        set(layers), key=lambda layer: (layer not in REPRESSION, -REPRESSION.get(layer, 0), layer)
    )


def canonical_layer(name: str) -> str:
    """`h3k27AC` is `H3K27ac`."""
    if name.lower() in ("dnam", "wgbs", "rrbs", "methylation", "dna methylation"):
        return METHYLATION
    mark = re.fullmatch(r"(h\d[ab]?k\d+)([a-z]+\d?)", name, flags=re.IGNORECASE)
    return mark[1].upper() + mark[2].lower() if mark else name


def clock_choice(present: Iterable[str], asked: Sequence[str]) -> list[str]:
    """The layers asked for, or else all but the two that the paper omits, if any others exist."""
    layers = in_order(present)
    if not asked:
        return [layer for layer in layers if layer not in NOT_IN_CLOCKS] or layers
    chosen = in_order(map(canonical_layer, asked))
    if absent := [layer for layer in chosen if layer not in layers]:
        raise InputError(
            f"--layers names {', '.join(absent)}, but the usable profiles are of "
            f"{', '.join(layers)}."
        )
    return chosen
