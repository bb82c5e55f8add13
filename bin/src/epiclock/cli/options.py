"""Options that several commands share."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

import typer

from epiclock.errors import InputError

THREAD_VARIABLES = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")


def _limit_threads(threads: int) -> int:
    # Numerical libraries read these once, on import, which commands put off until they run.
    os.environ.update(dict.fromkeys(THREAD_VARIABLES, str(threads)))
    return threads


def choices(option: str, text: str, known: Sequence[str]) -> tuple[str, ...]:
    """The names in a comma-separated option, in the order of `known`."""
    asked = text.lower().replace("-", "_").replace(",", " ").split()
    if not asked or not set(asked) <= set(known):
        raise InputError(f"{option} takes one or more of {', '.join(known)}; not '{text}'.")
    return tuple(name for name in known if name in asked)


def file_argument(help_text: str, metavar: str) -> Any:
    return typer.Argument(help=help_text, metavar=metavar, exists=True, show_default=False)


def file_option(help_text: str, *names: str) -> Any:
    return typer.Option(*names, help=help_text, exists=True, show_default=False)


Threads = Annotated[
    int,
    typer.Option(min=1, envvar="EPICLOCK_THREADS", callback=_limit_threads, help="Cores to use."),
]
Seed = Annotated[int, typer.Option(min=0, help="Seed of every random choice.")]
Genome = Annotated[str, typer.Option(help="Genome build of the coordinates.")]
AgeUnit = Annotated[
    str | None,
    typer.Option(
        "--age-unit", "--age_unit", help="Unit of a bare `age` column: days, weeks, months, years."
    ),
]
OutFolder = Annotated[Path, typer.Option(help="Folder to write.", file_okay=False)]
OutFile = Annotated[Path, typer.Option(help="File to write.", dir_okay=False)]
SheetArgument = Annotated[Path, file_argument("Sample sheet: CSV, TSV or xlsx.", "SHEET")]
SheetOption = Annotated[Path, file_option("Sample sheet: CSV, TSV or xlsx.", "--samples")]
PartOption = Annotated[
    str | None, typer.Option(metavar="I/N", help="Run only this share of the validation.")
]
GatherOption = Annotated[
    list[Path] | None, file_option("Finish from the parts in this folder. May be repeated.")
]
Fasta = Annotated[Path | None, file_option("Reference genome.")]
