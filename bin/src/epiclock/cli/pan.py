"""`epiclock pan`: gene signal, associations and clocks across epigenetic layers and species."""

import logging
from dataclasses import asdict
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from epiclock.cli.options import (
    AgeUnit,
    GatherOption,
    OutFile,
    OutFolder,
    PartOption,
    Seed,
    SheetArgument,
    SheetOption,
    Threads,
    choices,
    file_argument,
    file_option,
)
from epiclock.errors import InputError
from epiclock.pan.settings import AssociationSettings, Inclusion, Settings

command = typer.Typer(
    help="Age across histone marks and methylation, in humans and mice.", no_args_is_help=True
)
log = logging.getLogger(__name__)


class PeakValue(StrEnum):
    score = "score"
    signal = "signal"


class Normalisation(StrEnum):
    portable = "portable"
    paper = "paper"


class Selection(StrEnum):
    pooled = "pooled"
    union = "union"


Matrix = Annotated[
    Path, file_argument("What `pan signal` wrote, or a table of genes by samples.", "GENES")
]
MinTissue = Annotated[int, typer.Option(min=0, help="Leave out tissues with fewer profiles.")]
Gestation = Annotated[
    bool, typer.Option(help="Count relative age from conception; the paper counts from birth.")
]


@command.command(no_args_is_help=True)
def orthologs(
    out: OutFile,
    host: Annotated[
        str, typer.Option(help="BioMart server; the default is the paper's Ensembl 109.")
    ] = "https://feb2023.archive.ensembl.org",
    threads: Threads = 1,
) -> None:
    """Download the table of human and mouse orthologs."""
    from epiclock.io.biomart import download_orthologs
    from epiclock.io.tables import write_table

    log.info("Asking %s, which can take minutes.", host)
    table = download_orthologs(host)
    write_table(out, table)
    log.info("Wrote %d pairs to %s", len(table), out)


@command.command(no_args_is_help=True)
def signal(
    sheet: SheetArgument,
    out: OutFile,
    gtf: Annotated[Path | None, file_option("Genes of the mouse, or of the only species.")] = None,
    genome: Annotated[str, typer.Option(help="Build of --gtf and its profiles.")] = "mm10",
    human_gtf: Annotated[Path | None, file_option("Human genes, beside mice.")] = None,
    human_genome: Annotated[str, typer.Option(help="Build of --human-gtf.")] = "hg38",
    orthologs: Annotated[Path | None, file_option("BioMart table, for two species.")] = None,
    peak_value: Annotated[
        PeakValue, typer.Option(help="Column 5, as in the paper, or column 7.")
    ] = PeakValue.score,
    min_depth: Annotated[int, typer.Option(min=1, help="Reads that a CpG needs.")] = 1,
    min_cpgs: Annotated[int, typer.Option(min=1, help="CpGs that a gene needs.")] = 1,
    only: Annotated[
        list[str] | None,
        typer.Option(help="Read just the sample of this file ID. May be repeated."),
    ] = None,
    age_unit: AgeUnit = None,
    threads: Threads = 1,
) -> None:
    """Summarise peaks and methylation as one value a gene and profile."""
    from epiclock.io.gene_matrix import SignalSettings, write_gene_matrix
    from epiclock.io.sheet import read_sheet
    from epiclock.pan.measuring import gene_matrix

    matrix = gene_matrix(
        read_sheet(sheet, age_unit),
        (gtf, genome),
        (human_gtf, human_genome),
        orthologs,
        SignalSettings(peak_value.value, min_depth, min_cpgs),
        only or (),
        threads,
    )
    write_gene_matrix(out, matrix)
    log.info("Wrote %d profiles by %d genes to %s", *matrix.values.shape, out)


@command.command(no_args_is_help=True)
def join(
    matrices: Annotated[list[Path], file_argument("What `pan signal` wrote.", "GENES...")],
    out: OutFile,
    threads: Threads = 1,
) -> None:
    """Join gene matrices of different samples into one."""
    from epiclock.io.gene_matrix import join_gene_matrices, write_gene_matrix

    write_gene_matrix(out, join_gene_matrices(matrices))


@command.command(no_args_is_help=True)
def associate(
    matrix: Matrix,
    samples: SheetOption,
    out: OutFolder,
    gene_sets: Annotated[list[Path] | None, file_option("GMT library. May be repeated.")] = None,
    top: Annotated[
        int, typer.Option(min=1, help="Genes in a top list; at most a tenth of those tested.")
    ] = AssociationSettings.top,
    core_fdr: Annotated[
        float, typer.Option(min=0, max=1, help="False discovery rate of the core genes.")
    ] = AssociationSettings.core_fdr,
    min_layers: Annotated[
        int, typer.Option(min=1, help="Layers that must call a gene repressed or activated.")
    ] = AssociationSettings.min_layers,
    permutations: Annotated[
        int, typer.Option(min=39, max=9999, help="Shuffles of the donors' ages.")
    ] = AssociationSettings.permutations,
    min_tissue_profiles: MinTissue = Inclusion.min_tissue_profiles,
    gestation: Gestation = True,
    allow_untested: Annotated[
        bool,
        typer.Option("--allow-untested", help="If too few donors, write untested.txt and exit 0."),
    ] = False,
    age_unit: AgeUnit = None,
    seed: Seed = 1,
    threads: Threads = 1,
) -> None:
    """Find the genes that change with age, and compare them between layers and species."""
    from epiclock.io.gene_matrix import read_gene_matrix
    from epiclock.io.gmt import read_gmt
    from epiclock.io.sheet import read_sheet
    from epiclock.pan.analyses import UNTESTABLE, analyse
    from epiclock.pan.outputs import require_apart, write_excuse, write_results

    require_apart(samples, out, "summary.tsv")
    sheet = read_sheet(samples, age_unit, "pan")
    paths = gene_sets or []
    distinct = len({path.name for path in paths}) == len(paths)
    libraries = {path.name if distinct else str(path): read_gmt(path) for path in paths}
    settings = AssociationSettings(top, core_fdr, min_layers, permutations, seed)
    inclusion = Inclusion(min_tissue_profiles, gestation)
    tables = analyse(read_gene_matrix(matrix), sheet, libraries, settings, inclusion)
    stated = asdict(settings) | asdict(inclusion) | {"libraries": list(libraries)}
    write_results(out, tables, stated, sheet.unit)
    excuse = "" if "layers" in tables else f"Every species and layer has {UNTESTABLE}."
    write_excuse(out / "untested.txt", excuse, allow_untested)


@command.command(no_args_is_help=True)
def train(
    matrix: Matrix,
    samples: SheetOption,
    out: OutFolder,
    normalisation: Annotated[
        Normalisation, typer.Option(help="Only `portable` can score a sample of a new study.")
    ] = Normalisation.portable,
    selection: Annotated[
        Selection, typer.Option(help="The pan clock's genes: over all layers, or each layer's.")
    ] = Selection.pooled,
    layers: Annotated[
        str, typer.Option(help="Separated by commas.  [default: all but H3K36me3 and H3K9me3]")
    ] = "",
    min_rho: Annotated[
        float, typer.Option(min=0, max=1, help="Correlation with age that selects a gene.")
    ] = Settings.min_rho,
    bins: Annotated[
        int, typer.Option(min=2, max=1024, help="XGBoost's bins a gene; the paper has 256.")
    ] = Settings.bins,
    cv: Annotated[
        str, typer.Option(help="Validations, separated by commas, or `none`.")
    ] = ",".join(Settings.schemes),
    folds: Annotated[
        int, typer.Option(min=2, help="Folds, unless the sheet has a `fold` column.")
    ] = Settings.folds,
    scaling_repeats: Annotated[
        int, typer.Option(min=0, max=1000, help="Draws of each number of donors.")
    ] = Settings.scaling_repeats,
    scaling_step: Annotated[
        int, typer.Option(min=10, help="The curves go to ten times this many donors.")
    ] = Settings.scaling_step,
    min_tissue_profiles: MinTissue = Inclusion.min_tissue_profiles,
    gestation: Gestation = True,
    part: PartOption = None,
    gather: GatherOption = None,
    allow_untrained: Annotated[
        bool,
        typer.Option(
            "--allow-untrained", help="If no gene passes, write untrained.txt and exit 0."
        ),
    ] = False,
    age_unit: AgeUnit = None,
    seed: Seed = 1,
    threads: Threads = 1,
) -> None:
    """Train and validate the pan clock and a clock a layer; test synchrony and treatments."""
    from epiclock.clocks.parts import Part, read_parts, write_part
    from epiclock.io.gene_matrix import read_gene_matrix
    from epiclock.io.sheet import read_sheet
    from epiclock.pan.outputs import require_apart, write_excuse, write_results
    from epiclock.pan.training import Training

    if part and gather:
        raise InputError("--part runs a share, and --gather finishes from all shares. Give one.")
    require_apart(samples, out, "layers.tsv")
    share = Part.parse(part) if part else None
    settings = Settings(
        normalisation=normalisation.value,
        selection=selection.value,
        layers=tuple(layers.replace(",", " ").split()),
        min_rho=min_rho,
        bins=bins,
        folds=folds,
        schemes=() if cv.strip().lower() == "none" else choices("--cv", cv, Settings.schemes),
        scaling_repeats=scaling_repeats,
        scaling_step=scaling_step,
        seed=seed,
    )
    inclusion = Inclusion(min_tissue_profiles, gestation)
    sheet, genes = read_sheet(samples, age_unit, "pan"), read_gene_matrix(matrix)
    training = Training(genes, sheet, settings, inclusion)
    if share:
        builds = ",".join(genes.annotation.genomes.values())
        results = training.validate(share.share, threads)
        return write_part(out, share, results, builds, training.fingerprint())
    held = (
        read_parts(gather, training.fingerprint()) if gather else training.validate(threads=threads)
    )
    outcome = training.finish(held, threads)
    stated = asdict(settings) | asdict(inclusion) | {"layers": training.cohort.layers}
    write_results(out, outcome.tables, stated | {"unfitted": outcome.unfitted}, sheet.unit)
    outcome.save_clocks(out)
    return write_excuse(out / "untrained.txt", outcome.excuse(settings), allow_untrained)


@command.command(no_args_is_help=True)
def predict(
    sheet: SheetArgument,
    clock: Annotated[list[Path], file_option("A clock of `pan train`. May be repeated.")],
    out: OutFile,
    matrix: Annotated[
        Path | None, file_option("Gene matrix to score, in place of the sheet's files.")
    ] = None,
    genome: Annotated[
        str | None, typer.Option(help="Build of the mouse files, or of the only species'.")
    ] = None,
    human_genome: Annotated[str | None, typer.Option(help="Build of the human files.")] = None,
    calibrate: Annotated[
        bool, typer.Option("--calibrate", help="Add ages corrected by the `control` group's error.")
    ] = False,
    age_unit: AgeUnit = None,
    threads: Threads = 1,
) -> None:
    """Score new profiles with a saved clock."""
    from epiclock.io.gene_matrix import read_gene_matrix
    from epiclock.io.sheet import read_sheet
    from epiclock.io.tables import write_table
    from epiclock.pan.clock import load_clock
    from epiclock.pan.scoring import predict_ages

    if out.resolve() == sheet.resolve():
        raise InputError(f"The results would overwrite {sheet}. Choose another --out.")
    table = predict_ages(
        [load_clock(path) for path in clock],
        read_sheet(sheet, age_unit),
        read_gene_matrix(matrix) if matrix else None,
        (genome, human_genome),
        calibrate,
        threads,
    )
    write_table(out, table)
    scored = table["predicted_age"].notna().sum()
    if not scored:
        raise InputError(f"No sample of {sheet} was scored. The first was {table['status'][0]}.")
    log.info("Wrote %d ages, and %d reasons for none, to %s", scored, len(table) - scored, out)
