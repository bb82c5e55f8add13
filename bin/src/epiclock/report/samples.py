"""Who was in the cohort (the mouse paper's Table 2), and what happened to each sample."""

from typing import Any

import pandas as pd

from epiclock.report.applied import read_applied
from epiclock.report.blocks import Block, Finding, Section, Table, Text
from epiclock.report.results import Results
from epiclock.report.wording import capitalised, counted, listed

ROLES = {"training": "used for training", "experiment": "in an experiment", "unused": "not used"}
IN_USE = [ROLES["training"], ROLES["experiment"], "in the matrix", "given an age"]


def sample_sections(results: Results) -> list[Section]:
    fates, matrix = _fates(results), results.json("matrix/summary.json")
    blocks: list[Block] = [Text(note, caution=True) for note in matrix.get("notes", [])]
    if len(results.cohort):
        blocks.append(_datasets(results.cohort, results.unit))
    if fates.empty:
        return [Section("Samples", blocks)] if blocks else []
    if matrix and not matrix["reason"]:
        blocks.insert(0, Text(_matrix_size(matrix)))
    blocks.append(_fate_table(results, fates))
    return [Section("Samples", blocks, [_finding(fates)], _matrix_methods(matrix))]


def _fates(results: Results) -> pd.DataFrame:
    """Each sample's outcome and reason, at the last stage that it reached."""
    matrix = results.table("matrix/samples.tsv", ["cpgs", "mean_depth", "missing"])
    training, applied = results.table("clocks/samples.tsv"), read_applied(results)
    stages = []
    if len(matrix):
        stages.append(matrix[matrix["kept"] == "no"].assign(outcome="dropped"))
    if len(training):
        stages.append(training.assign(outcome=training["role"].map(ROLES)))
    if len(applied):
        aged = applied["predicted_age"].notna()
        outcome = aged.map({True: "given an age", False: "given no age"})
        reason = applied["status"].replace("ok", "").str.removeprefix("no age: ")
        stages.append(
            applied.assign(outcome=outcome, reason=reason).sort_values("outcome", kind="stable")
        )
    if len(matrix):
        stages.append(matrix.assign(outcome="in the matrix"))
    if not stages:
        return pd.DataFrame()
    if len(results.cohort):
        reason = "in the sheet, but in none of the results"
        stages.append(
            results.cohort.index.to_frame(name="sample").assign(outcome="absent", reason=reason)
        )
    fates = pd.concat(stages).drop_duplicates("sample").set_index("sample")[["outcome", "reason"]]
    if len(matrix):
        fates = fates.join(matrix.set_index("sample")[["cpgs", "mean_depth", "missing"]])
    return fates


def _finding(fates: pd.DataFrame) -> Finding:
    used = fates["outcome"].isin(IN_USE)
    outcomes = fates["outcome"].value_counts()
    text = capitalised(listed(f"{count:,} {outcome}" for outcome, count in outcomes.items())) + "."
    if 0 < len(left := fates[~used]) <= 2:
        text += "".join(f" {name}: {why.rstrip('.')}." for name, why in left["reason"].items())
    value = f"{used.sum():,} of {counted(len(fates), 'sample')} used"
    return Finding(value, text, caution=used.mean() < 0.9)


def _fate_table(results: Results, fates: pd.DataFrame) -> Table:
    age = f"Age ({results.unit})"
    names = {"sample": "Sample", "outcome": "Outcome", "reason": "Reason", "tissue": "Tissue"}
    names |= {"age": age, "cpgs": "CpGs", "mean_depth": "Mean depth", "missing": "Imputed"}
    table = fates.join(results.cohort.filter(["tissue", "age"])).reset_index(names="sample")
    table = table.sort_values("outcome", key=lambda outcome: outcome.isin(IN_USE), kind="stable")
    table = table.filter(items=list(names)).rename(columns=names)
    caption = "What happened to each sample. Those left out come first."
    return Table(
        table, caption, {"Mean depth": ".1f", "Imputed": ".1%", age: ",.4g"}
    ).without_blanks()


def _tally(names: pd.Series) -> str:
    counts = names[names != ""].value_counts()
    if len(counts) > 6:
        return f"{len(counts):,} different"
    return ", ".join(f"{name} ({count:,})" for name, count in counts.items())


def _datasets(cohort: pd.DataFrame, unit: str) -> Table:
    studies = cohort.groupby(cohort["study"].replace("", "not stated"), sort=False)
    table = pd.DataFrame(
        {
            "Samples": studies.size(),
            "Tissues": studies["tissue"].agg(_tally),
            "Strains": studies["strain"].agg(_tally),
        }
    )
    ages = {"Mean age": "mean", "Median": "median", "SD": "std", "Min": "min", "Max": "max"}
    table = table.join(studies["age"].agg(**ages)).reset_index(names="Study")
    caption = "The data sets in the sample sheet." + (f" Ages are in {unit}." if unit else "")
    return Table(table, caption, dict.fromkeys(ages, ",.1f")).without_blanks()


def _matrix_size(matrix: dict[str, Any]) -> str:
    return (
        f"The matrix holds {counted(matrix['sites'], 'CpG' if matrix['pooled'] else 'cytosine')} "
        f"in {matrix['samples_kept']:,} of {counted(matrix['samples'], 'sample')}, on the "
        f"{matrix['genome']} genome. Of its values, {matrix['missing']:.1%} were imputed."
    )


def _matrix_methods(matrix: dict[str, Any]) -> list[str]:
    if not matrix or matrix["reason"]:
        return []
    settings = matrix["settings"]
    strands = "were pooled" if matrix["pooled"] else "were kept apart"
    sentences = [
        f"The two strands of each CpG {strands}.",
        "A site was kept if the Jeffreys 95% interval of its level was narrower than "
        f"{settings['max_interval']:g} in at least {100 * settings['min_confident']:g}% of "
        "samples.",
        f"A sample needed {counted(settings['min_cpgs'], 'CpG')} (unless targeted), and the "
        f"emptiest were dropped while over {100 * settings['max_missing']:g}% of values were "
        "missing.",
    ]
    if matrix["missing"]:
        sentences.append(
            f"Missing values were imputed from nearest neighbours (k = {settings['neighbours']})."
        )
    return [*sentences, _matrix_size(matrix)]
