"""Who is in the demonstration cohort: mice to train on, experiments, and a panel of strains.

Each table has the columns of a sample sheet, and `effect`, the factor planted on biological age.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from epiclock.simulate.population import draw_animals
from epiclock.simulate.strains import Panel

SEXES = ("female", "male")
PANEL_MONTHS = 8.0
LOCUS_EFFECT = 1.25
STRAINS_WITH_TWO_ANIMALS = 4


@dataclass(frozen=True)
class Experiment:
    """Every group, the control too, has a female and a male at each of `months`."""

    name: str
    tissue: str
    months: tuple[float, ...]
    effects: dict[str, float]
    treatment: str = ""


DIETS = {"maternal HFD": 1.0, "offspring HFD": 1.3, "maternal HFD + offspring HFD": 1.6}
EXPERIMENTS = (
    Experiment("restriction_blood", "blood", (16, 20, 24), {"calorie restriction": 0.7}),
    Experiment("restriction_liver", "liver", (18, 22, 26), {"calorie restriction": 0.7}),
    Experiment("rapamycin", "liver", (18, 20, 22), {"rapamycin": 1.0}),
    Experiment("ames", "liver", (12, 17, 22), {"Ames dwarf": 0.65}, "dwarfism"),
    Experiment("snell", "blood", (8, 10, 12), {"Snell dwarf": 0.65}, "dwarfism"),
    Experiment("diet", "liver", (7, 9), DIETS),
)


def training_animals(rng: np.random.Generator, count: int) -> pd.DataFrame:
    """The last of them is ill, looks old for its age, and is excluded in the sheet."""
    animals = draw_animals(rng, count, tissues=3, studies=3).assign(effect=1.0, exclude="")
    animals.loc[count - 1, ["effect", "exclude"]] = 1.5, "tumour found at necropsy"
    return animals


def experiment_animals() -> pd.DataFrame:
    rows = []
    for experiment in EXPERIMENTS:
        animals = [
            {"age_months": months, "sex": sex, "group": group, "effect": effect}
            for group, effect in ({"control": 1.0} | experiment.effects).items()
            for months in experiment.months
            for sex in SEXES
        ]
        rows += [
            {
                "sample": f"{experiment.name}_{number:02}",
                "tissue": experiment.tissue,
                "study": experiment.name,
                "experiment": experiment.name,
                "treatment": "" if animal["group"] == "control" else experiment.treatment,
                **animal,
            }
            for number, animal in enumerate(animals, start=1)
        ]
    return pd.DataFrame(rows)


def panel_animals(panel: Panel, locus: int) -> pd.DataFrame:
    """Males of one age. The first allele of `locus` ages them, and the second keeps them young."""
    strains = np.sort(np.r_[: len(panel.strains), :STRAINS_WITH_TWO_ANIMALS])
    return pd.DataFrame(
        {
            "sample": [f"panel_{number + 1:02}" for number in range(len(strains))],
            "age_months": PANEL_MONTHS,
            "tissue": "liver",
            "study": "panel",
            "sex": "male",
            "strain": np.array(panel.strains)[strains],
            "effect": LOCUS_EFFECT ** (panel.dosages[strains, locus] - 1.0),
        }
    )
