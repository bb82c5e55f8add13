"""epiclock import-clock"""

import logging
from pathlib import Path
from typing import Annotated

import typer

from epiclock.cli.options import OutFile, Threads, file_argument

OWN = "Without --like:"


def command(
    table: Annotated[Path, file_argument("Sites and weights: CSV, TSV or xlsx.", "TABLE")],
    out: OutFile,
    like: Annotated[
        str | None, typer.Option(help="The published clock that this is; see `epiclock clocks`.")
    ] = None,
    genome: Annotated[str, typer.Option(help="Genome build of the table's positions.")] = "mm10",
    name: Annotated[str | None, typer.Option(help="The clock's name in results.")] = None,
    intercept: Annotated[float | None, typer.Option(help="If the table has none.")] = None,
    unit: Annotated[str | None, typer.Option(help=f"{OWN} days, weeks, months or years.")] = None,
    percent: Annotated[
        bool, typer.Option("--percent", help=f"{OWN} weights apply to 0-100, not to 0-1.")
    ] = False,
    pooled: Annotated[
        bool,
        typer.Option("--pooled", help=f"{OWN} a site is both strands of a CpG, not one cytosine."),
    ] = False,
    error: Annotated[
        float | None,
        typer.Option(min=0, help="Median error on new samples, in the clock's unit: the interval."),
    ] = None,
    threads: Threads = 1,
) -> None:
    """Make a .clock file from a published clock's table, or any table of sites and weights."""
    from dataclasses import replace

    from epiclock.clocks.importing import import_clock
    from epiclock.clocks.published import Recipe, find_recipe
    from epiclock.errors import InputError
    from epiclock.io.ages import canonical_unit, convert_age
    from epiclock.io.files import require_distinct

    require_distinct(table, out)
    if like and (unit or percent or pooled):
        raise InputError(f"--like {like} sets --unit, --percent and --pooled. Leave them out.")
    if like:
        recipe = find_recipe(like)
    elif unit:
        recipe = Recipe(out.stem, canonical_unit(unit), pooled=pooled, percent=percent)
    else:
        raise InputError("Name the published clock with --like, or the unit of age with --unit.")
    if error is not None:
        recipe = replace(recipe, error_months=convert_age(error, recipe.unit, "months"))
    clock = import_clock(table, replace(recipe, genome=genome), intercept)
    replace(clock, name=name or clock.name).save(out)
    logging.getLogger(__name__).info("%s: %d sites on %s", out, len(clock.weights), clock.genome)
