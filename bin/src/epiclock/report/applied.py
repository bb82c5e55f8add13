"""Ages from clocks that were applied, not trained: each with its interval and status."""

import pandas as pd

from epiclock.clocks.membership import TRAINED_ON
from epiclock.report.age_figures import intervals_figure
from epiclock.report.blocks import Block, Chart, Finding, Section, Table, Text
from epiclock.report.results import Results
from epiclock.report.wording import counted, listed

COLUMNS = {
    "sample": "Sample",
    "clock": "Clock",
    "age": "Age",
    "predicted_age": "Predicted",
    "lower": "Lower",
    "upper": "Upper",
    "unit": "Unit",
    "weight_missing": "Weight missing",
    "status": "Status",
    "sites_observed": "Sites measured",
    "sites_imputed": "Sites imputed",
}
AGES = ["age", "predicted_age", "lower", "upper"]
FEWEST_FOR_ACCURACY = 5


def read_applied(results: Results) -> pd.DataFrame:
    """The table that `epiclock predict` wrote; empty if the clocks were trained here."""
    numbers = [*AGES, "sites_observed", "sites_imputed", "weight_missing"]
    table = results.table("clocks/predictions.tsv", numbers)
    return table if "status" in table else pd.DataFrame()


def applied_sections(results: Results) -> list[Section]:
    predictions = read_applied(results)
    if predictions.empty:
        return []
    blocks: list[Block] = []
    if len(aged := predictions.dropna(subset="predicted_age")):
        caption = (
            "Predicted ages with 90% intervals. Flagged samples are grey. A clock looks more "
            "accurate than it is on any samples that it was trained on."
        )
        blocks.append(Chart(intervals_figure(aged), caption, "predicted_ages"))
    clocks = dict(list(predictions.groupby("clock", sort=False)))
    for clock, rows in clocks.items():
        blocks += [Text(f"{clock}: {note}") for note in _distinct(rows["note"])]
    formats = {COLUMNS[name]: ",.1f" for name in AGES} | {"Weight missing": ".0%"}
    caption = (
        f"Every sample's predicted age in {listed(predictions['unit'].unique())} with its 90% "
        "interval, or why it has none. Weight missing is the share of the clock's weight at sites "
        "that were not measured."
    )
    constant = [name for name in ("clock", "unit") if predictions[name].nunique() == 1]
    table = predictions[list(COLUMNS)].drop(columns=constant).rename(columns=COLUMNS)
    blocks.append(Table(table, caption, formats).without_blanks())
    findings = [_finding(clock, rows) for clock, rows in clocks.items()]
    adjustments = [text for clock, rows in clocks.items() for text in _adjustments(clock, rows)]
    blocks += map(Text, adjustments)
    methods = [f"Ages were predicted with the clock{'s' * (len(clocks) > 1)} {listed(clocks)}."]
    return [Section("Predicted ages", blocks, findings, methods + adjustments)]


def _distinct(texts: pd.Series) -> list[str]:
    return [text for text in texts.unique() if text not in ("", "none")]


def _finding(clock: str, rows: pd.DataFrame) -> Finding:
    aged = rows.dropna(subset="predicted_age")
    if aged.empty:
        return Finding("No ages", f"{clock}: {rows['status'].mode()[0]}", caution=True)
    predicted, unit = aged["predicted_age"], aged["unit"].iloc[0]
    text = f"The {clock} clock gives a median of {predicted.median():,.1f} {unit}."
    trained_on = aged["status"].str.contains(TRAINED_ON, regex=False)
    known = aged[~trained_on].dropna(subset="age")
    if len(known) >= FEWEST_FOR_ACCURACY:
        error = (known["predicted_age"] - known["age"]).abs().median()
        text += f" Against {len(known):,} known ages its median error is {error:,.1f} {unit}"
        varied = min(known["age"].nunique(), known["predicted_age"].nunique()) > 1
        text += f", and r = {known['age'].corr(known['predicted_age']):.2f}." if varied else "."
        if _distinct(rows["calibration"]):
            text += " It was calibrated on known ages, which flatters that error."
    if trained_on.any():
        text += f" It was trained on {trained_on.sum():,} of them, which say nothing of its error."
    if flagged := (aged["status"] != "ok").sum():
        text += f" Flagged: {flagged:,}."
    value = f"Ages for {len(aged):,} of {counted(len(rows), 'sample')}"
    return Finding(value, text, caution=bool(flagged) or len(aged) < len(rows))


def _adjustments(clock: str, rows: pd.DataFrame) -> list[str]:
    """What was done beyond the clock's own formula."""
    sentences = []
    if used := _distinct(rows["imputation"]):
        sentences.append(f"Stand-ins for unmeasured sites of {clock}: {listed(used)}.")
    if used := _distinct(rows["calibration"]):
        sentences.append(f"Calibration of {clock}: {listed(used)}.")
    return sentences
