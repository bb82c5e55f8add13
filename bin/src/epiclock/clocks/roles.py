"""Which samples a clock is trained on, which it only predicts, and why the rest are unused."""

import numpy as np
import pandas as pd

from epiclock.arrays import Ints
from epiclock.clocks.cohort import Cohort
from epiclock.clocks.folds import FEWEST_FOLDS, make_folds
from epiclock.errors import InputError, refuse
from epiclock.io.matrix import Matrix
from epiclock.io.sheet import Sheet

FEWEST_DONORS = 10
# With fewer sites than this share of the median sample's, an age would be little but the mean.
LEAST_MEASURED = 0.2
NO_AGE = "no age"
SAMPLE_COLUMNS = ["sample", "role", "reason", "fold", "inner_fold"]


def assign_roles(sheet: Sheet, matrix: Matrix) -> pd.DataFrame:
    """The sheet's samples, then the matrix's others, with `role`, `reason` and the matrix `row`."""
    rows = pd.Series(range(len(matrix.samples)), index=matrix.samples)
    strangers = rows.index.difference(sheet.samples.index, sort=False)
    if len(strangers) == len(rows):
        raise InputError(
            f"No sample of {sheet.path} ({', '.join(sheet.samples.index[:3])}, ...) is in the "
            f"matrix ({', '.join(matrix.samples[:3])}, ...). Give both the same sample names."
        )
    samples = sheet.samples.reindex([*sheet.samples.index, *strangers]).rename_axis("sample")
    samples["row"] = rows.reindex(samples.index, fill_value=-1)
    treated = samples["experiment"].fillna("") != ""
    measured = samples["row"].map(lambda row: np.isfinite(matrix.values[row]).sum() * (row >= 0))
    usual = measured[~treated & (samples["row"] >= 0) & ~samples.index.isin(strangers)].median()
    reasons = [
        (samples.index.isin(strangers), "not in the sample sheet"),
        (samples["exclude"] != "", "excluded: " + samples["exclude"].fillna("")),
        (samples["row"] < 0, "not in the matrix"),
        (measured == 0, "no measured site"),
        (measured < LEAST_MEASURED * usual, "under a fifth of the usual number of measured sites"),
        (treated, ""),
        (samples["age"].isna(), NO_AGE),
        (samples["donor"].isin(samples["donor"][treated]), "its donor is in an experiment"),
    ]
    samples["reason"] = np.select(
        [np.asarray(applies) for applies, _ in reasons],
        [np.asarray(reason, dtype=object) for _, reason in reasons],
        "",
    )
    samples["role"] = np.where(treated, "experiment", "training")
    samples.loc[samples["reason"] != "", "role"] = "unused"
    return samples


def why_untrainable(samples: pd.DataFrame) -> str:
    """The reason that these samples give no clock, or "" if they give one."""
    training = samples[samples["role"] == "training"]
    donors = training["donor"].nunique()
    if donors < FEWEST_DONORS:
        others = samples[samples["role"] != "training"]["reason"].replace("", "in an experiment")
        tally = ", ".join(f"{count} {why}" for why, count in others.value_counts()[:5].items())
        return (
            f"Too few samples to train a clock: it takes {FEWEST_DONORS} donors of known age "
            f"outside experiments, and there are {donors}"
            + (f" (other samples: {tally})" if tally else "")
            + ". Add samples, or apply a published clock."
        )
    if training["age"].nunique() == 1:
        return (
            "Every training sample is of one age, so there is no ageing to learn. Add other ages."
        )
    return ""


def assign_folds(
    sheet: Sheet, samples: pd.DataFrame, outer: int, inner: int, seed: int
) -> pd.DataFrame:
    """Add `fold` and `inner_fold` for training samples: the sheet's own, or else drawn by donor."""
    training = samples[samples["role"] == "training"]
    folds = {}
    # With one seed for both, each outer fold would take a whole inner fold with it.
    for column, count, shift in (("fold", outer, 0), ("inner_fold", inner, 2**32)):
        if column in training and (training[column] != "").any():
            refuse(sheet.path, _fold_problems(training, column))
            folds[column] = training[column]
        else:
            drawn = make_folds(training["donor"].to_numpy(str), count, seed + shift) + 1
            folds[column] = pd.Series(drawn.astype(str), index=training.index)
    return samples.assign(**folds)


def _fold_problems(training: pd.DataFrame, column: str) -> list[str]:
    folds = training[column]
    problems = [
        f"sample '{name}' has no {column}; give every training sample one, or delete the column"
        for name in training.index[folds == ""]
    ]
    problems += [
        f"donor '{donor}' is in more than one {column}; a donor's samples must share one"
        for donor, count in folds[folds != ""].groupby(training["donor"]).nunique().items()
        if count > 1
    ]
    fewest = 2 if column == "fold" else FEWEST_FOLDS
    if folds.nunique() < fewest:
        problems.append(f"column '{column}' must name {fewest} or more folds")
    return problems


def cohort_of(matrix: Matrix, samples: pd.DataFrame, unit: str, with_methylated: bool) -> Cohort:
    """These samples' part of the matrix. Only the region model needs the methylated reads."""
    rows = samples["row"].to_numpy()
    everyone = np.array_equal(rows, np.arange(len(matrix.samples)))
    methylated: Ints | None = None
    total: Ints | None = None
    if matrix.sample_reads is not None:
        total = np.empty((len(rows), len(matrix.labels)), dtype=np.uint32)
        methylated = np.empty_like(total) if with_methylated else None
        for place, row in enumerate(rows):
            reads, total[place] = matrix.sample_reads(row)
            if methylated is not None:
                methylated[place] = reads
    return Cohort(
        values=matrix.values if everyone else matrix.values[rows],
        ages=samples["age"].to_numpy(),
        unit=unit,
        donors=samples["donor"].to_numpy(str),
        batches=samples["batch"].to_numpy(str),
        tissues=samples["tissue"].to_numpy(str),
        labels=matrix.labels,
        sites=matrix.sites,
        genome=matrix.genome,
        pooled=matrix.pooled,
        methylated=methylated,
        total=total,
    )
