"""A two-species cohort of gene signal in seven layers, with known ageing genes."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from epiclock.arrays import Floats
from epiclock.io.gene_matrix import Annotation, GeneMatrix, SignalSettings
from epiclock.pan.ages import FROM_CONCEPTION
from epiclock.pan.layers import METHYLATION, NOT_IN_CLOCKS, REPRESSION

# Each study covers its own range of years, so that recognising it tells much about age.
AGE_RANGES: dict[str, list[tuple[float, float]]] = {
    "human": [(1, 40), (25, 65), (50, 90)],
    "mouse": [(0.1, 1.0), (0.5, 2.0), (1.1, 2.6)],
}
TISSUES = ("liver", "blood", "brain", "muscle")
# Genes of the first two kinds move one way in every layer; the others oppose between layers.
KINDS = ("rising", "falling", "repressed", "activated")
MODULES = 10
NOISE = 0.5


@dataclass(frozen=True)
class PanDesign:
    """Effects are in units of scaled age, or of the latent signal, whose noise is 0.5."""

    humans: int = 60
    mice: int = 48
    restricted: int = 12
    genes: int = 600
    layers: tuple[str, ...] = tuple(REPRESSION)
    tissues: int = 1
    # The chance that a donor was profiled in any one layer.
    completeness: float = 1.0
    # The share of genes that rise, that fall, and that age in one species and layer only. Twice
    # as many are repressed, and activated.
    ageing_share: float = 0.03
    ageing: float = 1.5
    # Spread of the offset in age that a donor has in all layers, and of each profile's own.
    synchrony: float = 0.15
    scatter: float = 0.05
    diet: float = -0.35
    batch: float = 0.3
    # Modules of genes vary together between donors, in all layers and regardless of age.
    modules: float = 0.0
    unequal_ages: bool = True
    seed: int = 1


@dataclass(frozen=True, eq=False)
class PanCohort:
    """`kinds` tells how each gene ages, and is empty for those that do not."""

    matrix: GeneMatrix
    sheet: pd.DataFrame
    kinds: pd.Series


def simulate_pan(design: PanDesign) -> PanCohort:
    random = np.random.default_rng(design.seed)
    donors = _donors(design, random)
    profiles = donors.merge(pd.Series(design.layers, name="layer"), how="cross")
    rare_in_mice = (profiles["species"] == "mouse") & profiles["layer"].isin(NOT_IN_CLOCKS)
    profiled = random.random(len(profiles)) < design.completeness
    profiles = profiles[profiled & ~rare_in_mice].reset_index(drop=True)
    profiles.insert(0, "sample", profiles["donor"] + "_" + profiles["layer"])

    count = round(design.ageing_share * design.genes)
    ageing = np.repeat(KINDS, count * np.array([1, 1, 2, 2]))
    kinds = random.permutation([*ageing, *[""] * (design.genes - len(ageing))])
    values = np.empty((len(profiles), design.genes), dtype=np.float32)
    factors = random.normal(0, design.modules, (len(donors), MODULES))
    for layer, rows in profiles.groupby("layer").indices.items():
        part = profiles.iloc[rows]
        latent = _latent(design, part, layer, kinds, random)
        latent += factors[part["number"]][:, np.arange(design.genes) % MODULES]
        values[rows] = _observed(latent, part["study"], layer, random)

    ids = [f"SIMH{gene:05}" for gene in range(design.genes)]
    genes = pd.DataFrame({"gene_id": ids, "gene_name": [f"SIM{name[4:]}" for name in ids]})
    described = profiles.set_index("sample")[["species", "layer"]]
    matrix = GeneMatrix(values, described, Annotation(genes, {}), SignalSettings())
    sheet = profiles.drop(columns=["number", "biological"]).assign(simulated="yes")
    return PanCohort(matrix, sheet, pd.Series(kinds, ids))


def _donors(design: PanDesign, random: np.random.Generator) -> pd.DataFrame:
    rows = []
    for species, count in {"human": design.humans, "mouse": design.mice}.items():
        ranges = AGE_RANGES[species]
        for number in range(count):
            study = number % len(ranges)
            span = ranges[study] if design.unequal_ages else (ranges[0][0], ranges[-1][1])
            # A few of the youngest study's humans are foetal.
            years = random.uniform(*((-0.3, 0) if (species, number % 60) == ("human", 0) else span))
            tissue = TISSUES[number // len(ranges) % design.tissues]
            rows.append((species, f"{species}_study_{study + 1}", tissue, years, "", ""))
    for years in random.uniform(*AGE_RANGES["mouse"][1], size=design.restricted):
        rows.append(("mouse", "mouse_study_2", TISSUES[0], years, "diet", "restricted"))
    columns = ["species", "study", "tissue", "age_years", "experiment", "group"]
    donors = pd.DataFrame(rows, columns=columns).round({"age_years": 4})
    scaled = FROM_CONCEPTION.scaled(donors["age_years"].to_numpy(), donors["species"])
    offset = random.normal(0, design.synchrony, len(donors))
    return donors.assign(
        number=donors.index,
        donor=[f"{species}{number:04}" for number, species in enumerate(donors["species"], 1)],
        biological=scaled + offset + design.diet * (donors["group"] == "restricted"),
    )


def _latent(
    design: PanDesign,
    profiles: pd.DataFrame,
    layer: str,
    kinds: np.ndarray,
    random: np.random.Generator,
) -> Floats:
    genes = design.genes
    latent = random.normal(0, 1, genes) + random.normal(0, NOISE, (len(profiles), genes))
    for column, spread in {"species": 0.3, "tissue": 0.3, "study": design.batch}.items():
        codes, names = pd.factorize(profiles[column])
        latent += random.normal(0, spread, (len(names), genes))[codes]
    sign = REPRESSION.get(layer, 1)
    shared = pd.Series(kinds).map(dict(zip(KINDS, (1, -1, sign, -sign), strict=True))).fillna(0)
    ages = profiles["biological"].to_numpy() + random.normal(0, design.scatter, len(profiles))
    for rows in profiles.groupby("species").indices.values():
        own = random.choice([-1, 1], genes) * (random.random(genes) < design.ageing_share)
        slopes = np.where(shared != 0, shared, own) * random.uniform(0.5, 1.5, genes)
        latent[rows] += design.ageing * np.outer(ages[rows], slopes)
    return latent


def _observed(
    latent: Floats, studies: pd.Series, layer: str, random: np.random.Generator
) -> Floats:
    """Fractions with gaps, or peak scores that are zero below each profile's depth."""
    codes, names = pd.factorize(studies)
    if layer == METHYLATION:
        gaps = random.random(latent.shape) < random.uniform(0, 0.05, len(names))[codes, None]
        return np.where(gaps, np.nan, 1 / (1 + np.exp(-latent)))
    depth = random.normal(0, 0.3, len(names))[codes] + random.normal(0, 0.15, len(codes))
    seen = latent + depth[:, None]
    caller_scale = random.uniform(50, 150, len(names))[codes, None]
    return np.where(seen > -0.5, np.round(caller_scale * np.exp(seen / 2)), 0)
