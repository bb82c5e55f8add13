"""The samples that clocks are applied to, and the choice of reference or control ones."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from epiclock.clocks.clock import Clock
from epiclock.clocks.membership import digest
from epiclock.clocks.observing import Observer
from epiclock.clocks.readings import Observation
from epiclock.errors import InputError
from epiclock.io.calls import read_sample_counts
from epiclock.io.cells import column_name
from epiclock.io.matrix import Matrix, read_matrix
from epiclock.io.sheet import Sheet, read_sheet, require_call_files


@dataclass(frozen=True, eq=False)
class Samples:
    """Some of a sheet's samples. Their methylation is in their call files, or in `matrix`."""

    sheet: Sheet
    names: list[str]
    genome: str
    matrix: Matrix | None = None

    def observe(self, name: str, observers: Sequence[Observer]) -> list[Observation] | None:
        """What each clock finds in a sample; None if there is no data for it."""
        if self.matrix is not None:
            if name not in self.matrix.samples:
                return None
            row = self.matrix.samples.index(name)
            return [observer.in_matrix(self.matrix, row) for observer in observers]
        counts = read_sample_counts(self.sheet.runs_of[name], self.genome)
        return [observer.in_counts(counts) for observer in observers] if len(counts) else None

    def example_sites(self, name: str) -> list[str]:
        if self.matrix is not None:
            return self.matrix.labels[:3]
        return read_sample_counts(self.sheet.runs_of[name], self.genome).sites[:3].labels()

    def tissue(self, name: str) -> str:
        return str(self.sheet.samples.at[name, "tissue"]).casefold()

    def helped_train(self, name: str, clock: Clock) -> bool:
        if clock.members is None or self.sheet.unit is None:
            return False
        donor, age = self.sheet.samples.loc[name, ["donor", "age"]]
        return digest(donor, age, self.sheet.unit) in clock.members


def from_sheet(sheet: Sheet, genome: str, matrix: Path | None = None) -> Samples:
    names = sheet.samples.index.tolist()
    if matrix is None:
        require_call_files(sheet)
        return Samples(sheet, names, genome)
    table = read_matrix(matrix, genome)
    if not set(names) & set(table.samples):
        raise InputError(
            f"No sample of {sheet.path} (such as '{names[0]}') is a column of {matrix} (such as "
            f"'{table.samples[0]}'). Use the same names in both."
        )
    return Samples(sheet, names, genome, table)


def select(samples: Samples, choice: str, age_unit: str | None = None) -> Samples:
    """`all`, `COLUMN=VALUE` or a second sheet. Samples with an `exclude` reason are left out."""
    if choice.lower() != "all" and Path(choice).is_file():
        sheet = read_sheet(Path(choice), age_unit)
        if sheet.runs or samples.matrix is None:
            samples = from_sheet(sheet, samples.genome)
        else:
            samples = replace(samples, sheet=sheet)
        choice = "all"
    table = samples.sheet.samples
    chosen = table["exclude"] == ""
    if choice.lower() != "all":
        typed, equals, value = choice.partition("=")
        columns = table.assign(sample=table.index).drop(columns=["id", "age"])
        if not equals or column_name(typed) not in columns:
            raise InputError(
                f"'{choice}' is not 'all', nor a sheet that exists, nor COLUMN=VALUE with a column "
                f"of {samples.sheet.path}."
            )
        chosen &= columns[column_name(typed)].str.casefold() == value.strip().casefold()
    if not chosen.any():
        raise InputError(f"{samples.sheet.path}: '{choice}' leaves no sample that is not excluded.")
    return replace(samples, names=table.index[chosen].tolist())
