"""The mixed-model test of every SNP, and the threshold that permutations give."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.special import betainc

from epiclock.arrays import Floats, Ints
from epiclock.stats.markers import Markers
from epiclock.stats.mixed_model import NullModel, fit_null

# Below this share of its variance, what the covariates leave of a SNP is rounding error.
COLLINEAR = 1e-12
PERMUTATION_BLOCK = 256


@dataclass(frozen=True)
class ScanSettings:
    standardised: bool = True
    permutations: int = 0
    seed: int = 1


@dataclass(frozen=True, eq=False)
class Scan:
    """Effects are per copy of the effect allele. `permuted_p` is each permutation's smallest p."""

    beta: Floats
    se: Floats
    p: Floats
    permuted_p: Floats
    kinship: Floats
    heritability: float


def scan(
    markers: Markers,
    phenotype: Floats,
    covariates: Floats,
    settings: ScanSettings,
    chromosomes: Ints | None = None,
) -> Scan:
    """Test every marker. Given `chromosomes` (-1 if unknown), kinship leaves out a SNP's own.

    Permutations shuffle the whitened residuals, which are exchangeable under the null model where
    related animals' phenotypes are not.
    """
    kinship = markers.kinship(np.arange(len(markers)), settings.standardised)
    whole = fit_null(phenotype, covariates, kinship)
    freedom = len(whole.residuals) - 1
    places = np.tile(np.arange(freedom + 1), (settings.permutations, 1))
    shuffles = np.random.default_rng(settings.seed).permuted(places, axis=1)
    beta, se, explained = np.empty((3, len(markers)))
    strongest = np.zeros(settings.permutations)
    for snps, others in _parts(markers, kinship, settings.standardised, chromosomes):
        model = whole if others is None else fit_null(phenotype, covariates, others)
        beta[snps], se[snps], explained[snps], found = _test(markers, snps, model, shuffles)
        strongest = np.maximum(strongest, found)
    p, permuted_p = _p_value(explained, freedom), _p_value(strongest, freedom)
    return Scan(beta, se, p, permuted_p, kinship, whole.heritability)


def _parts(
    markers: Markers, kinship: Floats, standardised: bool, chromosomes: Ints | None
) -> Iterator[tuple[Ints, Floats | None]]:
    """Sets of SNPs, each with the kinship of the other SNPs if it is to be left out."""
    if chromosomes is None:
        yield np.arange(len(markers)), None
        return
    for chromosome in np.unique(chromosomes):
        snps = np.flatnonzero(chromosomes == chromosome)
        if chromosome < 0:
            yield snps, None
        else:
            others = kinship * len(markers) - markers.kinship(snps, standardised) * len(snps)
            yield snps, others / (len(markers) - len(snps))


def _test(
    markers: Markers, snps: Ints, model: NullModel, shuffles: Ints
) -> tuple[Floats, Floats, Floats, Floats]:
    """Each SNP's effect, standard error and squared correlation; each shuffle's largest such."""
    total = model.residuals @ model.residuals
    shuffled = (model.residuals / np.sqrt(total)).astype(np.float32)[shuffles]
    strongest = np.zeros(len(shuffles))
    information, score = [], []
    for rows, dosages in markers.centred(snps):
        whitened = model.whiten(dosages)
        squares = np.einsum("ij,ij->i", whitened, whitened)
        squares[squares < COLLINEAR * dosages.shape[1] * markers.variances[rows]] = np.nan
        information.append(squares)
        score.append(whitened @ model.residuals)
        if len(shuffles):
            units = whitened * np.nan_to_num(squares**-0.5)[:, None]
            strongest = np.maximum(strongest, _strongest(units.astype(np.float32), shuffled))
    weight = np.concatenate(information)
    beta = np.concatenate(score) / weight
    explained = np.minimum(beta**2 * weight / total, 1)
    se = np.sqrt(total * (1 - explained) / (len(model.residuals) - 1) / weight)
    return beta, se, explained, np.minimum(strongest**2, 1)


def _strongest(genotypes: Floats, phenotypes: Floats) -> Floats:
    """Each phenotype's largest absolute correlation. Both hold rows of length one."""
    products = (
        phenotypes[start : start + PERMUTATION_BLOCK] @ genotypes.T
        for start in range(0, len(phenotypes), PERMUTATION_BLOCK)
    )
    return np.concatenate([np.abs(block, out=block).max(axis=1) for block in products])


def _p_value(explained: Floats, freedom: int) -> Floats:
    """The two-sided t-test of a squared correlation. It never underflows to zero."""
    p: Floats = np.maximum(betainc(freedom / 2, 0.5, 1 - explained), np.finfo(float).tiny)
    return p
