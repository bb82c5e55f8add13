"""From a sample sheet to profiles: their species, layer and age, and which are left out."""

import logging
import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from epiclock.errors import InputError, refuse
from epiclock.io.ages import convert_age
from epiclock.io.gene_matrix import GeneMatrix
from epiclock.io.sheet import Sheet
from epiclock.pan.ages import FROM_BIRTH, FROM_CONCEPTION, LIFESPAN_YEARS, AgeScale
from epiclock.pan.cohort import Cohort
from epiclock.pan.layers import canonical_layer
from epiclock.pan.settings import Inclusion

LISTED = ["sample", "species", "layer", "study", "tissue", "donor", "role", "reason"]
EXCLUDED_TISSUES = {
    "cell line": r"cell lines?",
    "placenta": r"placenta\w*|chorion\w*|amnion|trophoblast\w*",
    "sex-specific tissue": (
        r"prostat\w+|breasts?|mammary|reproductive|gonads?|test[ie]s|testic\w+|ovar\w+|uter\w+"
        r"|endometri\w+|myometri\w+|cervix|vagina\w*|fallopian|oviduct|epididym\w+|seminal"
        r"|penis|foreskin|sperm\w*|oocytes?"
    ),
}


def describe(sheet: Sheet, matrix: GeneMatrix | None = None, species: str = "") -> pd.DataFrame:
    """A row a sample of the sheet. A blank species or layer is the matrix's, or else `species`."""
    profiles = sheet.samples.drop(columns="age").reset_index()
    profiles["layer"] = profiles["layer"].map(canonical_layer)
    profiles["years"] = convert_age(sheet.samples["age"].to_numpy(), sheet.unit or "years", "years")
    wanted, problems = profiles["exclude"] == "", []
    if matrix is not None:
        profiles["matrix_row"] = matrix.profiles.index.get_indexer(profiles["sample"])
        wanted &= profiles["matrix_row"] >= 0
        for column in ("species", "layer"):
            stored = profiles["sample"].map(matrix.profiles[column]).fillna("").astype(str)
            profiles[column] = profiles[column].where(profiles[column] != "", stored)
            problems += [
                f"sample '{sample}' has another {column} in the gene matrix; run `pan signal` again"
                for sample in profiles["sample"][(stored != "") & (stored != profiles[column])]
            ]
    profiles["species"] = profiles["species"].replace("", species)
    for sample, named, layer in profiles.loc[wanted, ["sample", "species", "layer"]].to_numpy():
        if named not in LIFESPAN_YEARS:
            problems.append(f"sample '{sample}' has species '{named}'; write human or mouse")
        if not layer:
            problems.append(f"sample '{sample}' needs a layer, such as DNAm or H3K27ac")
    refuse(sheet.path, problems)
    return profiles


def age_scale(inclusion: Inclusion) -> AgeScale:
    return FROM_CONCEPTION if inclusion.gestation else FROM_BIRTH


def leave_out(profiles: pd.DataFrame, who: pd.Series, reason: str | pd.Series) -> None:
    """Give the reason to those who have none yet."""
    profiles["reason"] = profiles["reason"].mask(who & (profiles["reason"] == ""), reason)


def in_training(profiles: pd.DataFrame) -> pd.Series:
    return (profiles["reason"] == "") & (profiles["experiment"] == "")


def leave_out_rare(profiles: pd.DataFrame, columns: Sequence[str], fewest: int, why: str) -> None:
    """Leave out the training profiles of every group that has too few."""
    training = in_training(profiles)
    sizes = training.groupby([profiles[name] for name in columns]).transform("sum")
    leave_out(profiles, training & (sizes < fewest), why)


def screen(sheet: Sheet, matrix: GeneMatrix, inclusion: Inclusion) -> pd.DataFrame:
    """The sheet's profiles, each with the `reason` why it is left out, if it is."""
    profiles = describe(sheet, matrix).assign(reason="")
    if (profiles["matrix_row"] < 0).all():
        raise InputError(
            f"{sheet.path} names samples such as '{profiles['sample'].iloc[0]}', but the gene "
            f"matrix such as '{matrix.profiles.index[0]}'. Use the same names in both."
        )
    leave_out(profiles, profiles["exclude"] != "", "excluded: " + profiles["exclude"])
    leave_out(profiles, profiles["matrix_row"] < 0, "not in the gene matrix")
    _check_ages(sheet, profiles[(profiles["reason"] == "") & profiles["years"].notna()])
    words = profiles["tissue"].str.replace(r"[\W_]+", " ", regex=True)
    for reason, names in EXCLUDED_TISSUES.items():
        leave_out(profiles, words.str.contains(rf"\b(?:{names})\b", flags=re.IGNORECASE), reason)
    trainable = profiles["experiment"] == ""
    leave_out(profiles, trainable & profiles["years"].isna(), "no age")
    if not inclusion.gestation:
        leave_out(profiles, profiles["years"] <= 0, "age 0 or prenatal, under --no-gestation")
    donors = profiles["species"] + "/" + profiles["donor"]
    leave_out(profiles, trainable & donors.isin(donors[~trainable]), "donor is in an experiment")
    fewest = inclusion.min_tissue_profiles
    why = f"tissue has under {fewest} profiles (--min-tissue-profiles)"
    leave_out_rare(profiles, ["tissue"], fewest, why)
    return profiles


def _check_ages(sheet: Sheet, profiles: pd.DataFrame) -> None:
    relative = FROM_CONCEPTION.relative(profiles["years"].to_numpy(), profiles["species"])
    impossible = profiles[(relative <= 0) | (relative >= 1)]
    refuse(
        sheet.path,
        [
            f"sample '{sample}' is {years:.3g} years old, outside the life of a {species} "
            f"(conception to {LIFESPAN_YEARS[species]:g} years); check the age and its unit"
            for sample, years, species in impossible[["sample", "years", "species"]].to_numpy()
        ],
    )


def require_training(sheet: Sheet, profiles: pd.DataFrame) -> None:
    reasons = profiles["reason"][profiles["reason"] != ""].value_counts()
    summary = "; ".join(f"{count} {reason}" for reason, count in reasons.items())
    if not in_training(profiles).any():
        raise InputError(
            f"{sheet.path} leaves no profile to learn from: {summary or 'all are in experiments'}."
        )
    if summary:
        logging.getLogger(__name__).info("Profiles left out: %s.", summary)


def gather(matrix: GeneMatrix, profiles: pd.DataFrame, scale: AgeScale) -> Cohort:
    """The profiles that are not left out, by name, so that the sheet's order does not matter."""
    kept = profiles[profiles["reason"] == ""].sort_values("sample", ignore_index=True)
    kept["scaled_age"] = scale.scaled(kept["years"].to_numpy(), kept["species"])
    return Cohort(matrix.values[kept["matrix_row"]], kept, scale)


def sample_table(profiles: pd.DataFrame, matrix: GeneMatrix) -> pd.DataFrame:
    """Every sample of the sheet or the matrix, with its role."""
    role = np.where(profiles["experiment"] != "", "experiment", "training")
    listed = profiles.assign(role=np.where(profiles["reason"] != "", "unused", role))
    strangers = matrix.profiles[~matrix.profiles.index.isin(profiles["sample"])].reset_index()
    strangers = strangers.assign(role="unused", reason="not in the sample sheet")
    return pd.concat([listed.filter([*LISTED, "fold"]), strangers], ignore_index=True)
