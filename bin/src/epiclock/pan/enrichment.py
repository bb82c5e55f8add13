"""Terms that are over-represented in the repressed and activated genes, by gseapy, offline."""

from collections.abc import Collection, Mapping

import numpy as np
import pandas as pd

from epiclock.errors import InputError
from epiclock.pan.inference import ALPHA, benjamini_hochberg

Library = Mapping[str, Collection[str]]
FEWEST_HITS = 2
COLUMNS = ["set", "library", "term", "hits", "size", "p", "q", "odds_ratio", "combined_score"]
GSEAPY_NAMES = {
    "Term": "term",
    "P-value": "p",
    "Odds Ratio": "odds_ratio",
    "Combined Score": "combined_score",
}


def naming_column(library: Library, genes: pd.DataFrame, source: object) -> str:
    """Whether a library speaks of genes by name or by ID."""
    listed = {gene.upper() for members in library.values() for gene in members}
    known = {name: genes[name].str.upper().isin(listed).sum() for name in ("gene_name", "gene_id")}
    if not any(known.values()):
        raise InputError(
            f"{source} lists genes such as {min(listed)}, but the gene matrix such as "
            f"{genes['gene_name'].iloc[0]}. Give a GMT file of gene symbols or Ensembl IDs."
        )
    return max(known, key=known.__getitem__)


def enrichment(
    members: pd.DataFrame, tested: pd.DataFrame, libraries: Mapping[str, Library]
) -> pd.DataFrame:
    """The terms with q < 0.05 and two hits or more, against the background of tested genes."""
    tables = []
    for name, library in libraries.items():
        column = naming_column(library, tested, name)
        background = set(tested[column].str.upper())
        terms = {
            term: known
            for term, listed in library.items()
            if (known := sorted(background.intersection(map(str.upper, listed))))
        }
        for gene_set, genes in members.groupby("set", sort=False):
            query = set(genes[column].str.upper())
            if any(query.intersection(known) for known in terms.values()):
                tables.append(_enrich(query, terms, background).assign(set=gene_set, library=name))
    columns = [*COLUMNS, "genes"]
    table = pd.concat(tables or [pd.DataFrame(columns=columns)], ignore_index=True)[columns]
    return table[(table["q"] < ALPHA) & (table["hits"] >= FEWEST_HITS)]


def _enrich(query: set[str], terms: dict[str, list[str]], background: set[str]) -> pd.DataFrame:
    import gseapy

    # Terms given as a dict and a background given as a list are what keep gseapy offline. It
    # reads names that are all digits as numbers on one side only, so every name gets a prefix.
    found = gseapy.enrich(
        [f"G{gene}" for gene in sorted(query)],
        {term: [f"G{gene}" for gene in genes] for term, genes in terms.items()},
        background=[f"G{gene}" for gene in background],
        no_plot=True,
    )
    table = found.results.rename(columns=GSEAPY_NAMES)
    hits = [sorted(query.intersection(terms[term])) for term in table["term"]]
    # gseapy corrects only for the terms that were hit, which understates q.
    missed = np.ones(len(terms) - len(table))
    return table.assign(
        hits=[len(genes) for genes in hits],
        size=[len(terms[term]) for term in table["term"]],
        q=benjamini_hochberg(np.concatenate([table["p"], missed]))[: len(table)],
        genes=[",".join(genes) for genes in hits],
    ).sort_values(["p", "term"])
