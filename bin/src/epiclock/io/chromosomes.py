"""One spelling for each chromosome and each genome build."""

import re
from collections.abc import Iterable

from epiclock.errors import InputError

BUILD_ALIASES = {
    "ncbim37": "mm9",
    "ncbi37": "mm9",
    "grcm38": "mm10",
    "grcm39": "mm39",
    "grch37": "hg19",
    "grch38": "hg38",
}

# The version of each chromosome's RefSeq accession, in the order 1, 2, ..., X, Y. Every build
# raised them all by one.
MOUSE_VERSIONS = (5, 6, *[5] * 17, 6, 6)
HUMAN_VERSIONS = (
    *(10, 11, 11, 11, 9, 11, 13, 10, 11, 10, 9, 11),
    *(10, 8, 9, 9, 10, 9, 9, 10, 8, 10, 10, 9),
)
REFSEQ = {
    f"NC_{first + at:06}.{version + later}": (f"chr{name}", build)
    for first, versions, builds in (
        (67, MOUSE_VERSIONS, ("mm9", "mm10", "mm39")),
        (1, HUMAN_VERSIONS, ("hg19", "hg38")),
    )
    for at, (name, version) in enumerate(
        zip([*range(1, len(versions) - 1), "X", "Y"], versions, strict=True)
    )
    for later, build in enumerate(builds)
} | {"NC_005089.1": ("chrM", ""), "NC_012920.1": ("chrM", "")}
ACCESSION = re.compile(r"(?:.*\|)?(NC_\d+\.\d+)\|?")

BUILD_OF_CHR1_LENGTH = {
    197_195_432: "mm9",
    195_471_971: "mm10",
    195_154_279: "mm39",
    249_250_621: "hg19",
    248_956_422: "hg38",
}


def _refseq(name: str) -> tuple[str, str]:
    """The chromosome and build of `NC_000067.6` or `gi|372099109|ref|NC_000067.6|`."""
    match = ACCESSION.fullmatch(name)
    return REFSEQ.get(match[1], (name, "")) if match else (name, "")


def canonical_chromosome(name: str) -> str:
    """The UCSC spelling of a numbered, sex or mitochondrial chromosome; other names unchanged."""
    match = re.fullmatch(r"(?:chr)?(\d+|[XYZW]|MT?)", name, flags=re.IGNORECASE)
    if match is None:
        return _refseq(name)[0]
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


def require_build_of_names(source: object, names: Iterable[str], expected: str) -> None:
    """Refuse RefSeq names whose versions belong to another build."""
    for build in sorted({_refseq(name)[1] for name in names} - {""}):
        require_build(source, build, expected)


def require_build_of_length(source: object, chr1_length: int, expected: str) -> None:
    """Refuse a genome whose chromosome 1 shows it to be one known build when another is named."""
    if canonical_build(expected) in BUILD_OF_CHR1_LENGTH.values():
        require_build(source, BUILD_OF_CHR1_LENGTH.get(chr1_length, expected), expected)
