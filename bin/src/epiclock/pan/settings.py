"""What a user can choose about the pan-epigenetic analyses, with the defaults."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Inclusion:
    """Which profiles take part."""

    min_tissue_profiles: int = 50
    gestation: bool = True


@dataclass(frozen=True)
class Settings:
    """How clocks are fitted and validated. No `layers` means the paper's choice."""

    normalisation: str = "portable"
    selection: str = "pooled"
    layers: tuple[str, ...] = ()
    min_rho: float = 0.2
    bins: int = 32
    folds: int = 10
    schemes: tuple[str, ...] = ("kfold", "study", "layer", "scaling")
    scaling_repeats: int = 10
    scaling_step: int = 20
    seed: int = 1


@dataclass(frozen=True)
class AssociationSettings:
    top: int = 1000
    core_fdr: float = 0.2
    min_layers: int = 1
    permutations: int = 199
    seed: int = 1
