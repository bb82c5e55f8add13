import numpy as np
import pandas as pd
import pytest

from epiclock.clocks.membership import TRAINED_ON

NAMES = [f"mouse{number}" for number in range(14)]
WEEKS = np.arange(14) * 6.0 - 1


@pytest.fixture
def folder(tmp_path):
    values = 0.2 + WEEKS / 200 + np.random.default_rng(1).normal(0, 0.02, (30, 14))
    sites = [f"chr1:{1000 * site}" for site in range(1, 31)]
    pd.DataFrame(values, sites, NAMES).to_csv(tmp_path / "matrix.csv")
    pd.DataFrame({"sample": NAMES, "age_weeks": WEEKS}).to_csv(tmp_path / "sheet.csv", index=False)
    (tmp_path / "weights.csv").write_text("site,weight\nIntercept,1\nchr1:1000,20\n")
    return tmp_path


def test_a_clock_knows_its_training_animals_in_any_unit(epiclock, folder):
    matrix, sheet, out = folder / "matrix.csv", folder / "sheet.csv", folder / "ages.tsv"
    pd.read_csv(sheet)[:12].to_csv(sheet, index=False)
    options = ("--model", "ridge", "--cv", "none", "--out", folder / "clocks")
    epiclock("train", matrix, "--samples", sheet, *options)
    days = 7 * WEEKS
    days[11] += 30  # another cohort's animal of the same name
    design = {"experiment": "diet", "group": ["control", "control", "lean"] * 3 + ["control"] * 5}
    pd.DataFrame({"sample": NAMES, "age_days": days, **design}).to_csv(sheet, index=False)
    clock = folder / "clocks" / "ridge.clock"
    epiclock("predict", sheet, "--matrix", matrix, "--clock", clock, "--out", out)
    epiclock("acceleration", out, "--samples", sheet, "--out", folder)
    for table, column in ((out, "status"), (folder / "acceleration.tsv", "note")):
        notes = pd.read_csv(table, sep="\t")[column].astype(str)
        assert notes.str.contains(TRAINED_ON).tolist() == [True] * 11 + [False] * 3
    assert "helped to train the clock" in (folder / "tests.tsv").read_text()
    epiclock("phenotypes", out, "--samples", sheet, "--out", folder)
    assert pd.read_csv(folder / "phenotypes.tsv", sep="\t")["sample"].tolist() == NAMES[11:]


def test_no_input_is_overwritten(epiclock, folder):
    weights, clock = folder / "weights.csv", folder / "x.clock"
    matrix, sheet = folder / "matrix.csv", folder / "sheet.csv"
    epiclock("import-clock", weights, "--unit", "weeks", "--out", weights, status=2)
    epiclock("import-clock", weights, "--unit", "weeks", "--out", clock)
    for out in (sheet, matrix, clock):
        before = out.read_bytes()
        epiclock("predict", sheet, "--matrix", matrix, "--clock", clock, "--out", out, status=2)
        assert out.read_bytes() == before


def test_a_published_clock_refuses_m_values(epiclock, folder, capsys):
    matrix, clock = folder / "matrix.csv", folder / "x.clock"
    epiclock("import-clock", folder / "weights.csv", "--unit", "weeks", "--out", clock)
    options = ("--matrix", matrix, "--clock", clock, "--out", folder / "ages.tsv")
    epiclock("predict", folder / "sheet.csv", *options)
    fractions = pd.read_csv(matrix, index_col=0)
    np.log2(fractions / (1 - fractions)).to_csv(matrix)
    epiclock("predict", folder / "sheet.csv", *options, status=2)
    assert "needs methylated fractions" in capsys.readouterr().err
