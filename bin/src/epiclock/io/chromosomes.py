"""One spelling for each chromosome and each genome build."""

import re

from epiclock.errors import InputError

BUILD_ALIASES = {
    "ncbim37": "mm9",
    "ncbi37": "mm9",
    "grcm38": "mm10",
    "grcm39": "mm39",
    "grch37": "hg19",
    "grch38": "hg38",
}


def canonical_chromosome(name: str) -> str:
    """The UCSC spelling of a numbered, sex or mitochondrial chromosome; other names unchanged."""
    match = re.fullmatch(r"(?:chr)?(\d+|[XYZW]|MT?)", name, flags=re.IGNORECASE)
    if match is None:
        return name
    return "chr" + match[1].upper().removesuffix("T")


def chromosome_order(name: str) -> tuple[int, int, str]:
    """Sort key of a canonical name: chr1, chr2, ..., chrX, chrY, chrM, then other contigs."""
    short = name.removeprefix("chr")
    if short.isdecimal():
        return 0, int(short), name
    if short in ("X", "Y", "Z", "W", "M"):
        return 1, "XYZWM".index(short), name
    return 2, 0, name


def canonical_build(name: str) -> str:
    """`GRCm38.p6` and `mm10` are one build."""
    lowered = re.sub(r"\.p\d+$", "", name.strip().lower())
    return BUILD_ALIASES.get(lowered, lowered)


def require_build(source: object, found: str, expected: str) -> None:
    if canonical_build(found) != canonical_build(expected):
        raise InputError(
            f"{source} is on genome build {found}, but {expected} is expected. "
            "Use data on one build, and name it with --genome."
        )
