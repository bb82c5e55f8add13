"""Held-out accuracy, beside the figures that show how much of it is owed to the epigenome."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy.special import ndtr

from epiclock.arrays import Floats, Ints
from epiclock.pan.cohort import group_rows
from epiclock.pan.inference import ALPHA, holm
from epiclock.pan.layers import in_order
from epiclock.pan.ranks import centred_ranks, spearman

ALL = "all"
RESAMPLES = 1000
FEWEST_DONORS = 8
WITHIN = ["study", "tissue", "layer"]
COLUMNS = [
    *("clock", "species", "layer", "tissue", "n", "donors", "unscored", "genes"),
    *("rho", "rho_lower", "rho_upper", "median_error", "error_lower", "error_upper"),
    *("within_rho", "within_lower", "within_upper", "within_p", "baseline_rho", "baseline_error"),
    *("new_study_n", "new_study_rho", "new_study_error"),
]


def rank_accuracy(predictions: pd.DataFrame) -> tuple[float, float]:
    """Spearman's rho with age over the scored profiles: pooled, and within study and tissue."""
    scored = predictions.dropna(subset="predicted")
    if len(scored) < 3:
        return np.nan, np.nan
    once = np.ones((1, len(scored)))
    return _rho(scored, [], once)[0], _rho(scored, WITHIN, once)[0]


def _rho(scored: pd.DataFrame, within: list[str], weights: Floats) -> Floats:
    """The correlation of ranks taken within groups, under each row of weights."""
    pairs = scored[["predicted", "years"]].to_numpy().T
    ranks = np.zeros(pairs.shape)
    groups: list[Ints] = (
        list(group_rows(scored, within).values()) if within else [np.arange(len(scored))]
    )
    for rows in groups:
        if np.ptp(pairs[1, rows]) > 0:
            ranks[:, rows] = centred_ranks(pairs[:, rows]) / np.sqrt(len(rows) * (len(rows) + 1))
    x, y = ranks
    with np.errstate(invalid="ignore"):
        rho: Floats = (weights @ (x * y)) / np.sqrt((weights @ (x * x)) * (weights @ (y * y)))
    return rho


def _weighted_medians(values: Floats, weights: Floats) -> Floats:
    order = np.argsort(values)
    running = np.cumsum(weights[:, order], axis=1)
    return values[order][np.argmax(running >= running[:, -1:] / 2, axis=1)]


def _interval(resampled: Floats) -> Floats:
    defined = resampled[~np.isnan(resampled)]
    return np.quantile(defined, [0.025, 0.975]) if len(defined) else np.full(2, np.nan)


def _median_error(predictions: pd.DataFrame, column: str) -> float:
    return float((predictions[column] - predictions["years"]).abs().median())


def _figures(held: pd.DataFrame, seed: int) -> dict[str, float]:
    scored = held.dropna(subset="predicted")
    donor_of, donors = pd.factorize(scored["donor"], sort=True)
    figures: dict[str, float] = {
        "n": len(scored),
        "donors": len(donors),
        "unscored": len(held) - len(scored),
        "genes": held.groupby("split")["genes"].first().mean(),
    }
    if len(donors) < FEWEST_DONORS:
        return figures
    shares = np.full(len(donors), 1 / len(donors))
    drawn = np.random.default_rng(seed).multinomial(len(donors), shares, RESAMPLES)
    weights = drawn.astype(np.float64)[:, donor_of]
    errors = (scored["predicted"] - scored["years"]).abs().to_numpy()
    within = _rho(scored, WITHIN, weights)
    figures["rho"], figures["within_rho"] = rank_accuracy(scored)
    figures["rho_lower"], figures["rho_upper"] = _interval(_rho(scored, [], weights))
    figures["within_lower"], figures["within_upper"] = _interval(within)
    figures["error_lower"], figures["error_upper"] = _interval(_weighted_medians(errors, weights))
    if not np.isnan(figures["within_rho"]):
        spread = max(np.nanstd(within), 1 / np.sqrt(len(scored)))
        figures["within_p"] = ndtr(-figures["within_rho"] / spread)
    return figures | {
        "median_error": _median_error(scored, "predicted"),
        "baseline_rho": spearman(scored["baseline"].to_numpy(), scored["years"].to_numpy()),
        "baseline_error": _median_error(scored, "baseline"),
    }


def _subsets(predictions: pd.DataFrame) -> Iterator[tuple[tuple[str, ...], pd.DataFrame]]:
    """Each clock in each species: as a whole, then by layer and by tissue where it has several."""
    for (clock, species), part in predictions.groupby(["clock", "species"]):
        yield (clock, species, ALL, ALL), part
        if part["layer"].nunique() > 1:
            for layer in in_order(part["layer"]):
                yield (clock, species, layer, ALL), part[part["layer"] == layer]
        if part["tissue"].nunique() > 1:
            for tissue, rows in part.groupby("tissue"):
                yield (clock, species, ALL, tissue), rows


def accuracy_table(kfold: pd.DataFrame, by_study: pd.DataFrame, seed: int) -> pd.DataFrame:
    """Errors are in years. `credited` says whether a clock adds to knowing study and tissue."""
    rows = []
    new_studies = by_study.dropna(subset="predicted")
    for key, held in _subsets(kfold):
        new = new_studies[(new_studies["clock"] == key[0]) & new_studies["row"].isin(held["row"])]
        beside = {
            "new_study_n": len(new),
            "new_study_rho": rank_accuracy(new)[0],
            "new_study_error": _median_error(new, "predicted"),
        }
        rows.append(dict(zip(COLUMNS, key, strict=False)) | _figures(held, seed) | beside)
    table = pd.DataFrame(rows, columns=COLUMNS)
    headline = (table["layer"] == ALL) & (table["tissue"] == ALL)
    table["within_p"] = table["within_p"].groupby(headline).transform(holm)
    credited = (table["within_p"] < ALPHA) & (table["median_error"] < table["baseline_error"])
    return table.assign(credited=credited, headline=headline)


def layer_transfer(predictions: pd.DataFrame, full_clock: str, prefix: str) -> pd.DataFrame:
    """Accuracy on a layer with and without it in training, on the same held-out profiles."""
    rows = []
    full = predictions[predictions["clock"] == full_clock]
    for (species, layer), seen in full.groupby(["species", "layer"]):
        blind = predictions[
            (predictions["clock"] == prefix + layer) & (predictions["species"] == species)
        ].dropna(subset="predicted")
        both = np.intersect1d(blind["row"], seen.dropna(subset="predicted")["row"])
        rho, within = rank_accuracy(seen[seen["row"].isin(both)])
        rho_blind, within_blind = rank_accuracy(blind[blind["row"].isin(both)])
        change = 100 * (rho_blind / rho - 1) if rho > 0 else np.nan
        others = rank_accuracy(blind[blind["layer"] != layer])[0]
        rows.append(
            (species, layer, len(both), rho, rho_blind, change, within, within_blind, others)
        )
    columns = ["species", "layer", "n", "rho_full", "rho_omitted", "change_percent"]
    return pd.DataFrame(rows, columns=[*columns, "within_full", "within_omitted", "rho_others"])
