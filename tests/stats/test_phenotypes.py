import numpy as np
import pandas as pd
import pytest


@pytest.fixture
def panel():
    strains = [f"BXD {number}" for number in (0, *range(12))]
    table = pd.DataFrame({"strain": strains, "study": "panel", "tissue": "liver", "age_months": 4})
    table["sample"] = "p" + table.index.astype(str)
    return table.assign(predicted_age=np.random.default_rng(1).normal(4, 1, len(table)))


@pytest.fixture
def run(epiclock, tmp_path):
    def run(table, *options, predictions=None, status=0):
        if predictions is None:
            predictions = table[["sample", "predicted_age"]].assign(clock="ridge", scheme="sample")
        table.drop(columns="predicted_age").to_csv(tmp_path / "sheet.csv", index=False)
        predictions.to_csv(tmp_path / "p.csv", index=False)
        options = ["--samples", tmp_path / "sheet.csv", "--out", tmp_path, *options]
        epiclock("phenotypes", tmp_path / "p.csv", *options, status=status)
        return None if status else pd.read_table(tmp_path / "phenotypes.tsv")

    return run


def test_it_is_the_ridge_clocks_leave_one_out_age(run, panel, tmp_path):
    rows = panel[["sample", "predicted_age"]]
    others = [("elastic_net", "sample"), ("ridge", "training"), ("ridge", "kfold")]
    decoys = [rows.assign(clock=clock, scheme=scheme, predicted_age=9) for clock, scheme in others]
    found = run(
        panel, predictions=pd.concat([*decoys, rows.assign(clock="ridge", scheme="sample")])
    )
    np.testing.assert_allclose(found["phenotype"], panel["predicted_age"], rtol=1e-6)
    lines = [line.split() for line in (tmp_path / "pylmm_phenotypes.txt").read_text().splitlines()]
    assert len(lines) == 12
    assert lines[0][:2] == ["BXD_0", "BXD_0"]
    assert float(lines[0][2]) == pytest.approx(panel["predicted_age"][:2].mean())


def test_other_studies_tissues_and_treatments_leave_it_alone(run, panel, tmp_path):
    old = panel.assign(sample=panel["sample"] + "o", study="old", strain="BXD 1", predicted_age=30)
    lung = panel.assign(sample=panel["sample"] + "l", tissue="lung", predicted_age=9)
    fed = panel.assign(sample=panel["sample"] + "f", experiment="diet", group="CR", predicted_age=1)
    found = run(pd.concat([old, panel, lung, fed]))
    np.testing.assert_allclose(found["phenotype"], panel["predicted_age"], rtol=1e-6)
    assert pd.read_table(tmp_path / "phenotype_samples.tsv")["reason"].count() == 3 * len(panel)
    np.testing.assert_allclose(run(pd.concat([panel, lung]), "--tissue", "Lung")["phenotype"], 9)


def test_it_is_adjusted_for_age(run, panel):
    panel["age_months"] = np.arange(len(panel)) + 3
    panel["predicted_age"] += panel["age_months"]
    found = run(panel)
    assert np.corrcoef(found["phenotype"], found["age"])[0, 1] == pytest.approx(0, abs=1e-5)
    assert found["phenotype"].mean() == pytest.approx(panel["predicted_age"].mean())


@pytest.mark.parametrize("strain", ["DO", "", "C57BL/6J"])
def test_animals_stand_for_themselves_without_inbred_strains(run, panel, strain):
    assert run(panel.assign(strain=strain))["strain"].tolist() == panel["sample"].tolist()


def test_a_published_clock_serves_when_there_is_no_ridge(run, panel):
    applied = panel[["sample", "predicted_age"]].assign(clock="thompson2018")
    assert set(run(panel, predictions=applied)["clock"]) == {"thompson2018"}
    run(panel, "--clock", "ridge", predictions=applied, status=2)


def test_training_rows_alone_give_no_phenotype(run, panel, tmp_path):
    fitted = panel[["sample", "predicted_age"]].assign(scheme="training")
    run(panel, predictions=fitted, status=2)
    assert run(panel, "--allow-empty", predictions=fitted).empty
    assert "no held-out prediction" in (tmp_path / "no_phenotypes.txt").read_text()


def test_any_column_of_the_sheet_can_be_a_covariate(run, panel):
    panel["Weight (g)"] = np.arange(len(panel)) + 20
    found = run(panel.assign(exclude=["tumour"] + [""] * 12))
    assert found["weight_g"].tolist() == panel["Weight (g)"][1:].tolist()
    assert set(found["age_months"]) == {4}
