"""`epiclock qc`: a table of quality figures and flags for a cohort."""

import logging
from pathlib import Path
from typing import Annotated

import typer

from epiclock.cli.options import AgeUnit, Genome, OutFolder, SheetArgument, Threads


def command(
    sheet: SheetArgument,
    out: OutFolder,
    reports: Annotated[
        Path | None,
        typer.Option(help="Folder of trimming and aligner reports.", exists=True, file_okay=False),
    ] = None,
    genome: Genome = "mm10",
    age_unit: AgeUnit = None,
    threads: Threads = 1,
) -> None:
    """Measure and flag the quality of each sample in a sheet of counts or call files."""
    from concurrent.futures import ThreadPoolExecutor
    from dataclasses import replace

    from epiclock.io.calls import read_sample_counts
    from epiclock.io.sheet import read_sheet, require_call_files
    from epiclock.reads.qc.reports import read_reports
    from epiclock.reads.qc.sample import Quality, assess
    from epiclock.reads.qc.tables import write_qc

    cohort = read_sheet(sheet, age_unit)
    # A sample without a file is one that failed earlier. It keeps its row, flagged.
    has_file = [bool(runs) for runs in cohort.runs_of.values()]
    require_call_files(replace(cohort, samples=cohort.samples[has_file]))
    reported = read_reports(reports) if reports else {}

    def quality(sample: str, name: str) -> Quality:
        return assess(read_sample_counts(cohort.runs_of[sample], genome), reported.get(name, {}))

    samples = cohort.samples.index
    with ThreadPoolExecutor(threads) as pool:
        qualities = pool.map(quality, samples, cohort.samples["id"])
        table = write_qc(out, dict(zip(samples, qualities, strict=True)))
    flagged = (table["flags"] != "").sum()
    logging.getLogger(__name__).info("%d of %d samples are flagged.", flagged, len(table))
