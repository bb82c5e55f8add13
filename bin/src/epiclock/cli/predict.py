"""epiclock predict"""

from pathlib import Path
from typing import Annotated

import typer

from epiclock.cli.options import AgeUnit, OutFile, SheetArgument, Threads, file_option

SELECTION = "'all', COLUMN=VALUE of SHEET (such as group=control), or a second sheet."


def command(
    sheet: SheetArgument,
    clocks: Annotated[
        list[str],
        typer.Option(
            "--clock",
            "--clocks",
            help="A .clock file or a published clock's name. Repeat it, or list several as a,b.",
            show_default=False,
        ),
    ],
    out: OutFile,
    genome: Annotated[
        str | None, typer.Option(help="Genome build of the data.", show_default="the clock's")
    ] = None,
    chain: Annotated[
        Path | None, file_option("Chain file between --genome and the clock's build, either way.")
    ] = None,
    reference: Annotated[
        str | None,
        typer.Option(
            help=f"Cohort whose means fill a published clock's missing sites: {SELECTION}"
        ),
    ] = None,
    calibrate: Annotated[
        str | None, typer.Option(help=f"Controls of known age that correct each clock: {SELECTION}")
    ] = None,
    matrix: Annotated[
        Path | None, file_option("Read methylation from this matrix, not from call files.")
    ] = None,
    age_unit: AgeUnit = None,
    threads: Threads = 1,
) -> None:
    """Give each sample an age and a 90% interval, or the reason why it has none."""
    from epiclock.clocks.prediction import load_clocks, predict
    from epiclock.clocks.samples import from_sheet, select
    from epiclock.errors import InputError
    from epiclock.io.chain import read_chains
    from epiclock.io.files import require_distinct
    from epiclock.io.sheet import read_sheet
    from epiclock.io.tables import write_table

    if chain and not genome:
        raise InputError("--chain needs --genome, the build that the data is on.")
    for source in (sheet, matrix, chain, *map(Path, clocks)):
        require_distinct(source, out)
    described = read_sheet(sheet, age_unit)
    loaded = load_clocks(clocks)
    samples = from_sheet(described, genome or loaded[0].genome, matrix)
    table = predict(
        samples,
        loaded,
        chains=read_chains(chain) if chain else None,
        reference=select(samples, reference, age_unit) if reference else None,
        controls=select(samples, calibrate, age_unit) if calibrate else None,
        threads=threads,
    )
    write_table(out, table)
