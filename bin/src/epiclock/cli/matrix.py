"""`epiclock matrix`."""

from typing import Annotated

import typer

from epiclock.cli.options import AgeUnit, Fasta, Genome, OutFolder, SheetArgument, Threads


def command(
    sheet: SheetArgument,
    out: OutFolder,
    fasta: Fasta = None,
    genome: Genome = "mm10",
    age_unit: AgeUnit = None,
    min_cpgs: Annotated[
        int, typer.Option(min=0, help="Drop samples with fewer CpGs, unless they are targeted.")
    ] = 500_000,
    max_interval: Annotated[
        float,
        typer.Option(min=0.02, max=1, help="A value is confident if its 95% interval is narrower."),
    ] = 0.5,
    min_confident: Annotated[
        float, typer.Option(min=0, max=1, help="Keep sites confident in this share of the samples.")
    ] = 0.95,
    max_missing: Annotated[
        float,
        typer.Option(min=0, max=1, help="Drop the emptiest samples until this share is missing."),
    ] = 0.02,
    neighbours: Annotated[int, typer.Option(min=1, help="Samples behind an imputed value.")] = 5,
    allow_empty: Annotated[
        bool,
        typer.Option("--allow-empty", help="If no matrix is possible, write why and exit with 0."),
    ] = False,
    threads: Threads = 1,
) -> None:
    """Build the filtered and imputed matrix of CpGs by samples from call files."""
    import logging

    from epiclock.errors import InputError
    from epiclock.io.genome import Reference
    from epiclock.io.sheet import read_sheet
    from epiclock.matrix.build import build_matrix
    from epiclock.matrix.outcome import Settings

    cohort = read_sheet(sheet, age_unit)
    settings = Settings(min_cpgs, max_interval, min_confident, max_missing, neighbours)
    reference = Reference(fasta) if fasta else None
    outcome = build_matrix(cohort, out, genome, reference, settings, threads)
    if outcome.reason and not allow_empty:
        raise InputError(f"{sheet}: {outcome.reason} See {out / 'samples.tsv'}.")
    dropped = sum(bool(fate.reason) for fate in outcome.fates.values())
    result = (
        f"Wrote {outcome.sites:,} sites by {len(outcome.fates) - dropped:,} samples to {out}. "
        f"Samples dropped: {dropped:,} (see samples.tsv)."
    )
    for line in (*outcome.notes, outcome.reason or result):
        logging.getLogger(__name__).info(line)
