"""The files that the pan-epigenetic commands write."""

import json
import logging
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from epiclock.errors import InputError
from epiclock.io.ages import convert_age
from epiclock.io.files import whole_file
from epiclock.io.tables import write_table

# The columns that hold ages, or differences of age.
AGE_COLUMNS = {
    "predictions": ["age", "predicted_age", "baseline"],
    "summary": ["median_error", "error_lower", "error_upper", "baseline_error", "new_study_error"],
    "age_gaps": ["gap"],
    "interventions": ["effect", "lower", "upper"],
}


def write_results(
    folder: Path, tables: Mapping[str, pd.DataFrame], settings: dict[str, Any], unit: str | None
) -> None:
    """Each table as NAME.tsv, with ages in `unit` and figures to six digits, and settings.json."""
    for name, table in tables.items():
        written = table.copy()
        for column in AGE_COLUMNS.get(name, ()):
            years = written[column].astype(float)
            # Rounding undoes the trace that the way through years leaves on a stated age.
            written[column] = convert_age(years, "years", unit or "years").round(9)
            written["unit"] = unit
        for column in written.select_dtypes("floating").columns.drop("age", errors="ignore"):
            written[column] = [float(f"{value:.6g}") for value in written[column].tolist()]
        for column in written.select_dtypes(bool):
            written[column] = written[column].map({True: "yes", False: "no"})
        write_table(folder / f"{name}.tsv", written)
    with whole_file(folder / "settings.json") as scratch:
        scratch.write_text(json.dumps(settings, indent=1) + "\n")
    logging.getLogger(__name__).info("Wrote %s", folder)


def require_apart(sheet: Path, folder: Path, foreign: str) -> None:
    """Results replace neither the sheet nor those of the other command, known by `foreign`."""
    if sheet.resolve() == (folder / "samples.tsv").resolve():
        raise InputError(f"The results would overwrite {sheet}. Choose another --out.")
    if (folder / foreign).exists():
        raise InputError(f"{folder} holds another command's results. Choose another --out.")


def write_excuse(path: Path, excuse: str, allowed: bool) -> None:
    """Say why there is no result, if there is none: in a file and, unless allowed, as an error."""
    path.unlink(missing_ok=True)
    if excuse:
        with whole_file(path) as scratch:
            scratch.write_text(excuse + "\n")
        if not allowed:
            raise InputError(excuse)
