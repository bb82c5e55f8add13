"""`epiclock call`: alignments to methylation counts."""

from pathlib import Path
from typing import Annotated, Any

import typer

from epiclock.cli.options import Genome, Threads, file_argument, file_option


def _clip(end: str, mate: int) -> Any:
    return typer.Option(min=0, max=10_000, help=f"Bases to ignore at the {end} end of read {mate}.")


def command(
    bams: Annotated[
        list[Path],
        file_argument("Bismark or BS_Seeker2 alignments of one run, in any order.", "BAM..."),
    ],
    fasta: Annotated[Path, file_option("The genome that the reads were aligned to.")],
    out: Annotated[
        Path,
        typer.Option(help="Parquet, or Bismark coverage if it ends in .cov.gz.", dir_okay=False),
    ],
    genome: Genome = "mm10",
    library: Annotated[
        str | None,
        typer.Option(
            help="rrbs, rrbs_nondirectional, nugen, wgbs (deduplicated) or targeted. "
            "If not given, RRBS is recognised from the reads, and nothing is deduplicated."
        ),
    ] = None,
    umi: Annotated[
        bool, typer.Option("--umi", help="Deduplicate by position and the UMI that ends each name.")
    ] = False,
    keep_duplicates: Annotated[
        bool, typer.Option("--keep-duplicates", help="Do not deduplicate, even WGBS.")
    ] = False,
    clip_r1: Annotated[int, _clip("5'", 1)] = 0,
    clip_r2: Annotated[int, _clip("5'", 2)] = 0,
    three_prime_clip_r1: Annotated[int, _clip("3'", 1)] = 0,
    three_prime_clip_r2: Annotated[int, _clip("3'", 2)] = 0,
    panel: Annotated[
        Path | None, file_option("Founder panel, if the reads were aligned to its founders.")
    ] = None,
    max_lift_loss: Annotated[
        float, typer.Option(min=0, max=1, help="Largest share of founder calls that may not lift.")
    ] = 0.05,
    threads: Threads = 1,
) -> None:
    """Count methylated and unmethylated reads at each CpG cytosine."""
    from epiclock.io.bam import open_bam
    from epiclock.io.counts import write_counts
    from epiclock.io.coverage import write_coverage
    from epiclock.io.files import require_distinct
    from epiclock.io.genome import Reference
    from epiclock.reads.caller import CallOptions, call_methylation

    require_distinct(*bams, fasta, out)
    clips = (clip_r1, three_prime_clip_r1), (clip_r2, three_prime_clip_r2)
    options = CallOptions(library, clips, umi, keep_duplicates)
    alignments, reference = [open_bam(bam) for bam in bams], Reference(fasta)
    if panel:
        from epiclock.reads.founders.calling import call_on_founders
        from epiclock.reads.founders.panel import read_panel

        founders = read_panel(panel)
        counts = call_on_founders(alignments, founders, reference, genome, options, max_lift_loss)
    else:
        counts = call_methylation(alignments, reference, genome, options)
    if out.name.lower().endswith((".cov.gz", ".cov")):
        write_coverage(out, counts, spelling=reference.names)
    else:
        write_counts(out, counts)
