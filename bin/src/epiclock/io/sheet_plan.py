"""A checked sheet as the pipeline takes it: runs to start, and the cohort that they will leave."""

import json
from collections import Counter
from pathlib import Path

from epiclock.io.files import whole_file
from epiclock.io.sheet import Sheet
from epiclock.io.sheet_columns import KNOWN_COLUMNS, SAMPLE_COLUMNS
from epiclock.io.tables import write_table

COHORT_FILE = "cohort.tsv"
SUMMARISED = ("library", *(name for name in SAMPLE_COLUMNS if name != "donor"))
MOST_SHOWN = 8


def write_plan(path: Path, sheet: Sheet | None, problems: list[str]) -> None:
    """Write the plan, and beside it the cohort if the sheet could be read at all."""
    plan: dict[str, object] = {"problems": problems, "unit": None, "runs": []}
    if sheet is not None:
        _write_cohort(path.with_name(COHORT_FILE), sheet)
        about = sheet.samples[["id", "strain", "layer", "species"]].to_dict("index")
        runs = [
            {"sample": run.sample, "row": run.row, "kind": run.kind, "paths": run.typed}
            | {"library": run.library, "format": run.format, "umi": run.umi}
            | about[run.sample]
            for run in sheet.runs
        ]
        plan |= {"unit": sheet.unit, "runs": runs}
    with whole_file(path) as scratch:
        scratch.write_text(json.dumps(plan, indent=1) + "\n")


def _write_cohort(path: Path, sheet: Sheet) -> None:
    """A sheet of one row a sample, whose files are those that the pipeline makes."""
    cohort = sheet.samples.reset_index().rename(
        columns={"id": "file_id", "age": f"age_{sheet.unit}"}
    )
    if sheet.unit is None:
        cohort = cohort.drop(columns=f"age_{sheet.unit}")
    kinds = [runs[0].kind if runs else "" for runs in sheet.runs_of.values()]
    files = list(zip(cohort["file_id"], kinds, strict=True))
    cohort["calls"] = [
        f"counts/{name}.parquet" if kind not in ("", "peaks") else "" for name, kind in files
    ]
    cohort["peaks"] = [f"peaks/{name}" if kind == "peaks" else "" for name, kind in files]
    write_table(path, cohort)


def describe(sheet: Sheet) -> str:
    """How a sheet was understood, for its author to compare with what was meant."""
    samples, ages = sheet.samples, sheet.samples["age"].dropna()
    lines = [f"No problems. Samples: {len(samples):,}"]
    if len(ages):
        span = f"{ages.min():.4g} to {ages.max():.4g} {sheet.unit}, mean {ages.mean():.4g}"
        lines.append(f"age: {span} ({len(ages):,} samples)")
    columns = {name: samples[name].tolist() for name in SUMMARISED}
    for name, values in ({"files": [run.kind for run in sheet.runs]} | columns).items():
        tally = Counter(filter(None, values))
        shown = [f"{value} ({count:,})" for value, count in tally.most_common(MOST_SHOWN)]
        if shown:
            lines.append(f"{name}: {', '.join(shown)}{', ...' * (len(tally) > MOST_SHOWN)}")
    extras = [name for name in samples.columns if name not in (*KNOWN_COLUMNS, "id")]
    return "\n".join([*lines, f"other columns: {', '.join(extras) or 'none'}"])
