"""The accuracy table: a row for each clock, scheme and tissue."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from epiclock.clocks.schemes import UNNAMED, Scheme

COLUMNS = [
    *("clock", "scheme", "tissue", "n", "r", "median_error", "baseline_error"),
    *("mean_size", "sd_size", "unit", "headline", "note"),
]
# The first of these that held every sample out is the headline: the hardest test of a new study.
HEADLINES = ("batch", "kfold", "sample", "tissue")
NO_BETTER = "no better than guessing the mean training age"
NEGATIVE = (
    "; r is negative because holding out old samples lowers that mean, and young ones raise it"
)


def summarise(
    clock: str, results: pd.DataFrame, schemes: Sequence[Scheme], unit: str
) -> pd.DataFrame:
    """`results` are one clock's predictions, with each sample's `age` and `tissue`."""
    whole = [scheme.name for scheme in schemes if scheme.splits and not scheme.note]
    headline = next((name for name in HEADLINES if name in whole), None)
    notes = {"training": ""} | {scheme.name: scheme.note for scheme in schemes}
    rows = [
        {"scheme": name, "headline": "yes" if name == headline else "no", **row}
        for name, note in notes.items()
        for row in _scheme_rows(results[results["scheme"] == name], note)
    ]
    return pd.DataFrame(rows).assign(clock=clock, unit=unit).reindex(columns=COLUMNS)


def _scheme_rows(results: pd.DataFrame, note: str) -> Iterator[dict[str, Any]]:
    if results.empty:
        yield {"tissue": "all", "n": 0, "note": note}
        return
    figures = _accuracy(results)
    misses = results[["predicted_age", "guess"]].sub(results["age"], axis=0).pow(2).mean()
    if misses["predicted_age"] >= misses["guess"] * (1 - 1e-9):
        warning = NO_BETTER + (NEGATIVE if figures["r"] < 0 else "")
        note = "; ".join(filter(None, [note, warning]))
    yield {"tissue": "all", **figures, "note": note}
    if (results["tissue"] != "").any():
        tissues = results["tissue"].replace({"": UNNAMED, "all": "all (tissue)"})
        for tissue, rows in results.groupby(tissues):
            yield {"tissue": tissue, **_accuracy(rows), "note": ""}


def _accuracy(results: pd.DataFrame) -> dict[str, float]:
    ages, predicted = results["age"].to_numpy(), results["predicted_age"].to_numpy()
    sizes = results.groupby("fold")["model_size"].first()
    # Empty models differ only by who was held out, which a correlation would make much of.
    defined = len(ages) > 2 and sizes.any() and np.ptp(ages) and np.ptp(predicted)
    return {
        "n": len(ages),
        "r": float(np.corrcoef(ages, predicted)[0, 1]) if defined else np.nan,
        "median_error": float(np.median(np.abs(predicted - ages))),
        "baseline_error": float(np.median(np.abs(results["guess"] - ages))),
        "mean_size": sizes.mean(),
        "sd_size": sizes.std() if len(sizes) > 1 else 0.0,
    }
