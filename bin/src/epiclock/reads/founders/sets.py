"""Which founders each strain of a sample sheet descends from."""

import re
from collections.abc import Collection, Iterable, Sequence

from epiclock.errors import InputError

REFERENCE_STRAIN = "C57BL_6J"
REFERENCE = "reference"
OUTBRED = "DO"
OUTBRED_FOUNDERS = (
    "A_J",
    REFERENCE_STRAIN,
    "129S1_SvImJ",
    "NOD_ShiLtJ",
    "NZO_HlLtJ",
    "CAST_EiJ",
    "PWK_PhJ",
    "WSB_EiJ",
)
# A read's founders are bits of one BAM integer.
MOST_FOUNDERS = 32


def founder_name(text: str) -> str:
    """`CAST/EiJ` as `CAST_EiJ`: the Mouse Genomes Project's spelling, and a safe file name."""
    return re.sub(r"[^A-Za-z0-9]+", "_", text.strip()).strip("_") or "founder"


def split_names(text: str) -> list[str]:
    """The items of a list as it is typed on a command line."""
    return re.findall(r"[^,;\s]+", text)


def _key(name: str) -> str:
    return founder_name(name).replace("_", "").lower()


def match_founders(asked: Iterable[str], available: Collection[str]) -> list[str]:
    """The available founders of these names, whatever their case and punctuation."""
    known = {_key(name): name for name in available}
    if missing := [name for name in asked if _key(name) not in known]:
        raise InputError(
            f"No founder is named {', '.join(missing)}. Choose among {', '.join(available)}."
        )
    return list(dict.fromkeys(known[_key(name)] for name in asked))


def founder_sets(
    strains: Iterable[str], available: Sequence[str], asked: Sequence[str]
) -> dict[str, list[str]]:
    """The founders of `DO`, and of each strain that is itself available. Others are left out."""
    known = {_key(name): name for name in available}
    sets = {}
    for strain in strains:
        if _key(strain) == _key(OUTBRED):
            sets[strain] = _outbred_founders(available, asked)
        elif _key(strain) in known:
            sets[strain] = [known[_key(strain)]]
    if (count := len(set().union(*sets.values()))) > MOST_FOUNDERS:
        raise InputError(
            f"The samples need {count} founders, and one run takes {MOST_FOUNDERS}. "
            "Name fewer with --founders, or split the sheet."
        )
    return sets


def _outbred_founders(available: Sequence[str], asked: Sequence[str]) -> list[str]:
    keys = set(map(_key, available))
    # The reference's own strain has no variants, so a VCF need not list it.
    implied = [name for name in (REFERENCE_STRAIN, REFERENCE) if _key(name) not in keys]
    if asked:
        return match_founders(asked, [*available, *implied])
    if keys | {_key(REFERENCE_STRAIN)} >= set(map(_key, OUTBRED_FOUNDERS)):
        return match_founders(OUTBRED_FOUNDERS, [*available, *implied])
    return [*available, REFERENCE] if len(implied) == 2 else list(available)
