"""The genes that profiles are summarised over: autosomal, and one-to-one between species."""

import logging
from collections.abc import Mapping
from pathlib import Path

import pandas as pd

from epiclock.errors import InputError
from epiclock.io.chromosomes import canonical_build
from epiclock.io.gene_matrix import BODY, Annotation
from epiclock.io.genes import read_genes
from epiclock.io.orthologs import read_orthologs

BUILD_PREFIXES = {"hg": "human", "mm": "mouse"}


def species_of_build(genome: str) -> str:
    """Human, mouse, or nothing if the name does not tell."""
    return BUILD_PREFIXES.get(canonical_build(genome)[:2], "")


def build_annotation(
    references: Mapping[str, tuple[Path, str]], orthologs: Path | None
) -> Annotation:
    """From each species' GTF and build. With orthologs, genes take their human IDs."""
    if len(references) > 1 and orthologs is None:
        raise InputError("Two species need --orthologs. `epiclock pan orthologs` downloads them.")
    pairs = None if orthologs is None else read_orthologs(orthologs)
    tables, names = [], []
    for species, (gtf, genome) in sorted(references.items()):
        genes = _autosomal_genes(species, gtf, genome)
        if pairs is not None:
            human_ids = pd.Series(pairs["human"].to_numpy(), index=pairs[species])
            if not genes.index.isin(human_ids.index).any():
                raise InputError(
                    f"{gtf} has genes such as {genes.index[0]}, but the {species} genes of "
                    f"{orthologs} are such as {human_ids.index[0]}. Give the {species} Ensembl GTF."
                )
            genes = genes[genes.index.isin(human_ids.index)].rename(index=human_ids)
        names.append(genes["name"])
        tables.append(genes[BODY].add_prefix(f"{species}_"))
    table = pd.concat([names[0].rename("gene_name"), *tables], axis=1, join="inner").sort_index()
    if table.empty:
        raise InputError(f"No pair of {orthologs} is autosomal in both GTFs. Give whole GTFs.")
    logging.getLogger(__name__).info("Summarising over %d genes.", len(table))
    genomes = {species: canonical_build(genome) for species, (_, genome) in references.items()}
    return Annotation(table.rename_axis("gene_id").reset_index(), dict(sorted(genomes.items())))


def _autosomal_genes(species: str, gtf: Path, genome: str) -> pd.DataFrame:
    if species_of_build(genome) not in ("", species):
        raise InputError(
            f"The {species} profiles are said to be on {genome}, a {species_of_build(genome)} "
            "build. Name their build with --genome or, beside mice, with --human-genome."
        )
    genes = read_genes(gtf, genome).set_index("gene_id")
    autosomal = genes[genes["chrom"].str.fullmatch(r"chr\d+")]
    if autosomal.empty:
        raise InputError(
            f"{gtf} has no gene on a numbered chromosome; its first is on "
            f"{genes['chrom'].iloc[0]}. Give an Ensembl or GENCODE annotation."
        )
    other = {"human": r"ENSMUSG\d", "mouse": r"ENSG\d"}[species]
    if autosomal.index.str.match(other).all():
        raise InputError(f"{gtf} has genes such as {autosomal.index[0]}, which are not {species}.")
    return autosomal
