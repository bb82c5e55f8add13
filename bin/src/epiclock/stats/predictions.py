"""A table of predicted ages, cut to one honest prediction for each sample and clock."""

from pathlib import Path

import numpy as np
import pandas as pd

from epiclock.errors import InputError, refuse
from epiclock.io.ages import canonical_unit, convert_age
from epiclock.io.numbers import is_missing
from epiclock.io.sheet import Sheet
from epiclock.io.tables import read_numbers, read_table

# Best first: the closer a scheme's model is to the whole clock, the less noise it adds.
SCHEMES = ("experiment", "", "sample", "kfold", "batch", "tissue", "training")
SHEET_COLUMNS = ["tissue", "study", "batch", "donor", "experiment", "group", "treatment"]
SHEET_COLUMNS += ["strain", "sex", "exclude"]


def read_predictions(path: Path, sheet: Sheet) -> pd.DataFrame:
    """A row for each clock and sample of either file, with the sheet's columns and unit.

    `reason` says why a row cannot be used, and is empty if it can. `flags` holds predict's status.
    """
    table = _read_rows(path, sheet)
    order = table["scheme"].map(SCHEMES.index) + len(SCHEMES) * table["predicted_age"].isna()
    best = table.loc[order.sort_values(kind="stable").index].drop_duplicates(["clock", "sample"])
    samples = sheet.samples.index.append(pd.Index(table["sample"])).unique()
    grid = pd.MultiIndex.from_product([table["clock"].unique(), samples], names=["clock", "sample"])
    rows = best.set_index(["clock", "sample"]).reindex(grid).reset_index()
    described = sheet.samples.reindex(index=rows["sample"], columns=["age", *SHEET_COLUMNS])
    described = described.reset_index(drop=True)
    for name in SHEET_COLUMNS:
        rows[name] = described[name].astype(object).fillna("").astype(str)
    _require_same_ages(path, sheet, rows["age"] / described["age"])
    rows["age"] = described["age"].fillna(rows["age"])
    rows = rows.fillna({"scheme": "", "status": ""}).assign(unit=table["unit"].iloc[0])
    rows["reason"] = _reasons(rows, sheet)
    rows["flags"] = rows["status"].where(
        rows["predicted_age"].notna() & (rows["status"] != "ok"), ""
    )
    rows["predicted_age"] = rows["predicted_age"].mask(rows["scheme"] == "training")
    return rows.drop(columns=["status", "exclude"])


def _read_rows(path: Path, sheet: Sheet) -> pd.DataFrame:
    typed = read_table(path, required=("sample", "predicted_age"))
    if not typed["sample"].isin(sheet.samples.index).any():
        raise InputError(
            f"{path} and {sheet.path} share no sample: one names "
            f"{', '.join(typed['sample'].unique()[:3]) or 'none'}, the other "
            f"{', '.join(sheet.samples.index[:3])}. Give the sheet of these predictions."
        )
    table = typed[["sample"]].copy()
    for name in ("clock", "scheme", "status", "unit"):
        texts = typed.get(name, [""] * len(typed))
        table[name] = ["" if is_missing(text) else text for text in texts]
    table["clock"] = table["clock"].replace("", "clock")
    table["scheme"] = table["scheme"].str.lower()
    refuse(path, _row_problems(table))
    unit, factors = _unit_factors(path, table["unit"], sheet)
    table["predicted_age"] = read_numbers(path, typed, "predicted_age") * factors
    table["age"] = read_numbers(path, typed, "age") * factors if "age" in typed else np.nan
    return table.assign(unit=unit)


def _row_problems(table: pd.DataFrame) -> list[str]:
    unknown = table["scheme"][~table["scheme"].isin(SCHEMES)].drop_duplicates()
    repeated = table["sample"][table.duplicated(["sample", "clock", "scheme"])]
    return [
        f"row {row}: scheme '{scheme}' is none of {', '.join(filter(None, SCHEMES))}"
        for row, scheme in unknown.items()
    ] + [
        f"row {row} repeats sample '{sample}'; delete it, or tell the rows apart by `clock`"
        for row, sample in repeated.items()
    ]


def _unit_factors(path: Path, units: pd.Series, sheet: Sheet) -> tuple[str, pd.Series]:
    """The unit of the results, and what brings each row to it. A blank means that unit."""
    try:
        known = {typed: canonical_unit(typed) for typed in units.unique() if typed}
    except InputError as error:
        raise InputError(f"{path}, column unit: {error}") from error
    unit = sheet.unit or next(iter(known.values()), "")
    factors = {typed: convert_age(1.0, name, unit) for typed, name in known.items()}
    return unit, units.map(factors | {"": 1.0}).astype(float)


def _require_same_ages(path: Path, sheet: Sheet, ratios: pd.Series) -> None:
    """The sheet may correct an age, but when most differ severalfold, a unit is wrong."""
    ratios = ratios[np.isfinite(ratios)]
    if len(ratios) and not 1 / 3 < ratios.median() < 3:
        raise InputError(
            f"The ages in {path} are about {ratios.median():.3g} times those in {sheet.path}. "
            "Give the predictions' unit in a column named `unit`."
        )


def _reasons(rows: pd.DataFrame, sheet: Sheet) -> pd.Series:
    """Later reasons take the place of earlier ones."""
    reasons = pd.Series("", index=rows.index, dtype=str)
    for applies, reason in (
        (rows["scheme"] == "training", "the clock was trained on it, with no held-out prediction"),
        (rows["predicted_age"].isna(), rows["status"].replace("", "no predicted age")),
        (rows["exclude"] != "", "excluded: " + rows["exclude"]),
        (~rows["sample"].isin(sheet.samples.index), "not in the sample sheet"),
    ):
        reasons = reasons.mask(applies, reason)
    return reasons
