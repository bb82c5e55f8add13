"""How the accuracy of single-layer clocks grows with the number of training donors."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from epiclock.arrays import Ints
from epiclock.pan.accuracy import rank_accuracy
from epiclock.pan.layers import in_order
from epiclock.pan.settings import Settings

SIZES = 10
TEST_SHARE = 0.2
FEWEST_TEST_DONORS = 8


def scaling_draws(
    profiles: pd.DataFrame, settings: Settings
) -> Iterator[tuple[str, str, Ints, Ints]]:
    """`repeat/donors`, the layer, training rows and test rows. A repeat keeps one test set."""
    species, pool = _pool(profiles, settings.scaling_step)
    for repeat in range(1, settings.scaling_repeats + 1):
        random = np.random.default_rng([settings.seed, repeat])
        test, rest = np.split(random.permutation(pool), [_test_size(pool)])
        for layer in in_order(profiles["layer"]):
            rows = np.flatnonzero((profiles["layer"] == layer) & (profiles["species"] == species))
            donors = profiles["donor"].iloc[rows]
            held, available = rows[donors.isin(test)], rest[pd.Index(rest).isin(donors)]
            for size in settings.scaling_step * np.arange(1, SIZES + 1):
                if size <= len(available) and len(held):
                    drawn = random.choice(available, size, replace=False)
                    yield f"{repeat}/{size}", layer, rows[donors.isin(drawn)], held


def _test_size(pool: list[str]) -> int:
    return max(FEWEST_TEST_DONORS, round(TEST_SHARE * len(pool)))


def _pool(profiles: pd.DataFrame, step: int) -> tuple[str, list[str]]:
    """Humans with several layers, as in the paper; if too few, such mice, then any donors."""
    layers = profiles.groupby(["species", "donor"])["layer"].nunique()
    for fewest_layers in (2, 1):
        for species, counts in layers[layers >= fewest_layers].groupby("species"):
            pool: list[str] = counts.index.get_level_values("donor").tolist()
            if len(pool) - _test_size(pool) >= step:
                return species, pool
    return "", []


def scaling_curves(predictions: pd.DataFrame) -> pd.DataFrame:
    """A row a draw, from the held-out predictions of the scaling scheme."""
    rows = [
        (species, layer, *map(int, split.split("/")), part["genes"].iloc[0], *rank_accuracy(part))
        for (species, layer, split), part in predictions.groupby(["species", "clock", "split"])
    ]
    columns = ["species", "layer", "repeat", "donors", "genes", "rho", "within_rho"]
    return pd.DataFrame(rows, columns=columns).sort_values(["layer", "donors", "repeat"])


def scaling_rates(curves: pd.DataFrame) -> pd.DataFrame:
    """The paper's slope through the origin, which mostly tells mean accuracy, and a free line."""
    rows = []
    for (species, layer), draws in curves.dropna(subset="rho").groupby(["species", "layer"]):
        size, rho = np.log10(draws["donors"]), draws["rho"]
        line = np.polyfit(size, rho, 1) if size.nunique() > 1 else (np.nan, np.nan)
        rate, within = (
            (size * fit).mean() / (size**2).mean() for fit in (rho, draws["within_rho"])
        )
        rows.append((species, layer, len(draws), rate, within, *line))
    columns = ["species", "layer", "draws", "rate", "within_rate", "slope", "intercept"]
    return pd.DataFrame(rows, columns=columns)
