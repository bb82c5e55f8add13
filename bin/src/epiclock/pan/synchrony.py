"""Whether donors who look old in one layer look old in the others."""

from itertools import combinations

import numpy as np
import pandas as pd

from epiclock.pan.inference import (
    ALPHA,
    adjusted_effect,
    age_terms,
    donor_means,
    holm,
    indicators,
)
from epiclock.pan.layers import in_order

FEWEST_DONORS = 20
COLUMNS = ["species", "layer_a", "layer_b", "donors", "unadjusted_slope", "slope", "lower", "upper"]


def _by_donor(profiles: pd.DataFrame) -> pd.DataFrame:
    """One layer's prediction, its raw gap, then all that could explain it but the donor.

    Every clock shrinks toward the mean age, along a curve and differently in each study, and the
    donors of a fold share one model's errors. Either would pass for synchrony.
    """
    ages = age_terms(profiles["scaled_age"], 3)
    return donor_means(
        profiles,
        profiles["predicted"],
        profiles["predicted"] - profiles["years"],
        ages,
        indicators(profiles, ["study"]) * ages[:, :1],
        indicators(profiles, ["study", "tissue"]),
        indicators(profiles, ["split"]),
    )


def synchrony(predictions: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The slope of layer B's adjusted age gap on layer A's, and each donor's gaps in years."""
    rows, gaps = [], []
    for species, scored in predictions.dropna(subset="predicted").groupby("species"):
        layers = in_order(scored["layer"])
        donors = {layer: _by_donor(scored[scored["layer"] == layer]) for layer in layers}
        paired = set()
        for first, second in combinations(layers, 2):
            both = donors[first].index.intersection(donors[second].index)
            if len(both) >= FEWEST_DONORS:
                a, b = donors[first].loc[both].to_numpy(), donors[second].loc[both].to_numpy()
                unadjusted = adjusted_effect(b[:, 1], a[:, 1], a[:, :0]).estimate
                effect = adjusted_effect(b[:, 0], a[:, 0], np.hstack([a[:, 2:], b[:, 2:]]))
                rows.append((species, first, second, len(both), unadjusted, *effect))
                paired |= {first, second}
        for layer in in_order(paired):
            gaps += [(species, layer, *gap) for gap in _adjusted_gaps(donors[layer]).items()]
    table = pd.DataFrame(rows, columns=[*COLUMNS, "p"])
    table["p_holm"] = holm(table["p"])
    return (
        table.assign(significant=(table["p_holm"] < ALPHA) & (table["slope"] > 0)),
        pd.DataFrame(gaps, columns=["species", "layer", "donor", "gap"]),
    )


def _adjusted_gaps(donors: pd.DataFrame) -> pd.Series:
    design = donors.to_numpy()[:, 2:]
    return donors[0] - design @ np.linalg.lstsq(design, donors[0], rcond=1e-9)[0]
