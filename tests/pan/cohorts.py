"""Small simulated cohorts for the pan-epigenetic tests."""

from pathlib import Path

import pandas as pd

from epiclock.io.sheet import Sheet

THREE_LAYERS = ("DNAm", "H3K27me3", "H3K27ac")


def as_sheet(table):
    """A simulated cohort's table as `read_sheet` would give it."""
    samples = table.set_index("sample").rename(columns={"age_years": "age"})
    return Sheet(Path("sheet.csv"), "years", samples.assign(exclude=samples.get("exclude", "")), [])


def read(path):
    return pd.read_csv(path, sep="\t")
