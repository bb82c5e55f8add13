"""The splits of every validation scheme, and the held-out predictions of each."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from epiclock.arrays import Floats, Ints
from epiclock.clocks.folds import splits
from epiclock.pan.cohort import Cohort
from epiclock.pan.model import Trainer
from epiclock.pan.scaling import scaling_draws
from epiclock.pan.settings import Settings

PAN = "pan"
WITHOUT = "without_"
LAYER_FOLDS = 5
COLUMNS = {
    "task": str,
    "scheme": str,
    "split": str,
    "clock": str,
    "row": int,
    "genes": int,
    "predicted": float,
    "baseline": float,
}


@dataclass(frozen=True, eq=False)
class Split:
    """Clocks, each named with the layers it learns from, to fit on `train` and try on `held`."""

    scheme: str
    name: str
    train: Ints
    held: Ints
    clocks: dict[str, list[str]]


def clock_layers(layers: Sequence[str]) -> dict[str, list[str]]:
    """The pan clock, and a clock a layer unless there is only one."""
    return {PAN: list(layers)} | {layer: [layer] for layer in layers if len(layers) > 1}


def plan(cohort: Cohort, settings: Settings) -> Iterator[Split]:
    profiles, training = cohort.profiles, cohort.training
    layers = cohort.layers
    folds = profiles["fold"].iloc[training].to_numpy(np.int64)
    if "kfold" in settings.schemes:
        experiments = np.flatnonzero(profiles["experiment"] != "")
        for train, held in splits(folds):
            scored = np.concatenate([training[held], experiments])
            yield Split("kfold", str(folds[held[0]]), training[train], scored, clock_layers(layers))
    # The paper's normalisation has no transform for a study that it has not seen.
    if "study" in settings.schemes and settings.normalisation == "portable":
        yield from _study_splits(cohort)
    if "layer" in settings.schemes and len(layers) > 1:
        clocks = {WITHOUT + gone: [kept for kept in layers if kept != gone] for gone in layers}
        order = np.unique(folds, return_inverse=True)[1]
        for number, (train, held) in enumerate(splits(order % LAYER_FOLDS), 1):
            yield Split(
                "layer", str(number), training[train], training[held], {PAN: layers} | clocks
            )
    if "scaling" in settings.schemes:
        for name, layer, train, held in scaling_draws(profiles.iloc[training], settings):
            yield Split("scaling", name, training[train], training[held], {layer: [layer]})


def _study_splits(cohort: Cohort) -> Iterator[Split]:
    """Each study held out, together with whatever its donors gave to other studies."""
    profiles = cohort.profiles.iloc[cohort.training]
    donors = profiles["species"] + "/" + profiles["donor"]
    for study in sorted(set(profiles["study"])):
        held = (profiles["study"] == study).to_numpy()
        train = ~donors.isin(donors[held]).to_numpy()
        if train.any():
            present = set(profiles["layer"][held])
            clocks = {
                name: layers
                for name, layers in clock_layers(cohort.layers).items()
                if present.intersection(layers)
            }
            yield Split("study", study, cohort.training[train], cohort.training[held], clocks)


def run_splits(
    cohort: Cohort, planned: Sequence[Split], settings: Settings, threads: int = 1
) -> pd.DataFrame:
    """A row for each split, clock and held-out profile. Ages are in years, NaN if unscored."""
    parts = [pd.DataFrame(columns=list(COLUMNS)).astype(COLUMNS)]
    for number, split in enumerate(planned, 1):
        if split.scheme != "scaling" or number % 50 == 0:
            logging.getLogger(__name__).info(
                "Fitting split %d of %d (%s %s)", number, len(planned), split.scheme, split.name
            )
        parts += _run_split(cohort, split, settings, threads)
    return pd.concat(parts, ignore_index=True)


def _run_split(
    cohort: Cohort, split: Split, settings: Settings, threads: int
) -> Iterator[pd.DataFrame]:
    trainer = Trainer(cohort, split.train, settings, threads)
    train, held = cohort.profiles.iloc[split.train], cohort.profiles.iloc[split.held]
    for name, layers in split.clocks.items():
        scores = cohort.layers if split.scheme == "layer" else layers
        rows = split.held[held["layer"].isin(scores)]
        profiles = cohort.profiles.iloc[rows]
        scaled = np.full(len(rows), np.nan)
        if model := trainer.fit(layers, scores):
            scaled = model.predict(cohort.values[np.ix_(rows, model.genes)], profiles)
        yield pd.DataFrame(
            {
                "task": f"{split.scheme} {split.name} {name}",
                "scheme": split.scheme,
                "split": split.name,
                "clock": name,
                "row": rows,
                "genes": len(model.genes) if model else 0,
                "predicted": cohort.scale.years(scaled, profiles["species"]),
                "baseline": baseline(train[train["layer"].isin(layers)], profiles),
            }
        )


def baseline(train: pd.DataFrame, held: pd.DataFrame) -> Floats:
    """The mean training age of each profile's study and tissue, or else of its study or species."""
    guess = np.full(len(held), np.nan)
    for columns in (["species", "study", "tissue"], ["species", "study"], ["species"]):
        means = train.groupby(columns)["years"].mean()
        guess = np.where(np.isnan(guess), held[columns].join(means, on=columns)["years"], guess)
    return guess
