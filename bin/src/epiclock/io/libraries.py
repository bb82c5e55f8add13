"""What each kind of library implies for its reads."""

from epiclock.errors import InputError

DIGESTED = ("rrbs", "rrbs_nondirectional", "nugen")
LIBRARIES = (*DIGESTED, "wgbs", "targeted")


def library_named(name: str) -> str:
    library = name.strip().lower().replace("-", "_")
    if library not in LIBRARIES:
        raise InputError(f"--library is '{name}'. Use one of: {', '.join(LIBRARIES)}.")
    return library
