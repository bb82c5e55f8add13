import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from epiclock.stats.acceleration import age_acceleration
from epiclock.stats.linear import residuals
from epiclock.stats.ranks import rank_score


def animals(groups, size=8, seed=1, experiment="diet", noise=1.0, **columns):
    """`groups` maps each name to its planted effect."""
    rng = np.random.default_rng(seed)
    table = pd.DataFrame({"group": np.repeat(list(groups), size), "experiment": experiment})
    table["sample"] = [f"{experiment}-{seed}-{row}" for row in table.index]
    table["age_months"] = rng.uniform(6, 24, len(table)).round(2)
    table = table.assign(**{"study": experiment, **columns})
    planted = table["group"].map(groups) + rng.normal(0, noise, len(table))
    return table.assign(predicted_age=2 + 0.8 * table["age_months"] + planted)


@pytest.fixture
def run(epiclock, tmp_path):
    def run(table, predictions=None, status=0):
        if predictions is None:
            predictions = table[["sample", "predicted_age"]]
        table.drop(columns="predicted_age").to_csv(tmp_path / "sheet.csv", index=False)
        predictions.to_csv(tmp_path / "p.tsv", sep="\t", index=False)
        options = ["--samples", tmp_path / "sheet.csv", "--out", tmp_path]
        epiclock("acceleration", tmp_path / "p.tsv", *options, status=status)
        if not status:
            return [pd.read_table(tmp_path / name) for name in ("acceleration.tsv", "tests.tsv")]

    return run


def test_acceleration_is_each_batchs_residual_and_one_age_is_centred(run):
    first = animals({"control": 0, "CR": -3})
    second = animals({"control": 9, "CR": 6}, experiment="other", age_months=22)
    found, _ = run(pd.concat([first, second]))
    line = smf.ols("predicted_age ~ age_months", first).fit().resid
    centred = second["predicted_age"] - second["predicted_age"].mean()
    np.testing.assert_allclose(found["acceleration"], [*line, *centred], atol=1e-6)


@given(st.integers(0, 99), st.floats(-50, 50), st.floats(-3, 3))
def test_no_line_in_age_changes_acceleration(seed, offset, slope):
    ages, predicted = np.random.default_rng(seed).uniform(1, 30, (2, 7))
    moved = age_acceleration(ages, predicted + offset + slope * ages)
    np.testing.assert_allclose(moved, age_acceleration(ages, predicted), atol=1e-9)


def test_figures_are_those_of_scipy_and_statsmodels(run):
    table = animals({"control": 0, "CR": -3}, sex=["F", "M"] * 8)
    found, tests = run(table)
    control, treated = np.split(found["acceleration"].to_numpy(), 2)
    plain = smf.ols("predicted_age ~ age_months + (group == 'CR')", table).fit()
    fit = smf.ols("predicted_age ~ sex + age_months + (group == 'CR')", table).fit()
    term = "group == 'CR'[T.True]"
    test = tests.iloc[0]
    assert test["p"] == pytest.approx(stats.kruskal(treated, control).pvalue, rel=1e-5)
    assert test["effect"] == pytest.approx(plain.params[term], rel=1e-5)
    np.testing.assert_allclose([test["lower"], test["upper"]], plain.conf_int().loc[term], 1e-5)
    assert test["adjusted_effect"] == pytest.approx(fit.params[term], rel=1e-5)
    assert test["adjusted_p"] == pytest.approx(fit.pvalues[term], rel=1e-5)
    assert test["finding"] == "younger"


def test_groups_of_one_age_get_welchs_interval(run):
    table = animals({"control": 0, "CR": -3}, age_months=9)
    control, treated = np.split(table["predicted_age"].to_numpy(), 2)
    interval = stats.ttest_ind(treated, control, equal_var=False).confidence_interval()
    test = run(table)[1].iloc[0]
    assert (test["lower"], test["upper"]) == pytest.approx(interval, rel=1e-5)


def test_the_line_in_age_absorbs_none_of_the_effect(run):
    ages = [6, 8, 10, 12, 14, 10, 12, 14, 16, 18]
    parts = [animals({"control": 0, "CR": -4}, 5, 1, name, 0.01, age_months=ages) for name in "ab"]
    np.testing.assert_allclose(run(pd.concat(parts))[1]["effect"], [-4] * 3, atol=0.05)


def test_planted_restriction_and_dwarfism_are_found_and_rapamycin_is_not(run):
    parts = [animals({"control": 0, "CR": -2}, 6, seed, f"CR {seed}") for seed in range(3)]
    parts += [
        animals({"control": 0, line: -2}, 5, seed, line, treatment=[""] * 5 + ["dwarfism"] * 5)
        for seed, line in enumerate(["Ames", "Snell", "GHR-KO"], 3)
    ]
    _, tests = run(pd.concat([*parts, animals({"control": 0, "rapamycin": 0}, 6, 9)]))
    meta = tests[tests["kind"] == "meta-analysis"].set_index("treatment")
    assert meta["finding"].to_dict() == {"CR": "younger", "dwarfism": "younger"}
    # 0.37 is the true standard error of the smaller meta-analysis.
    np.testing.assert_allclose(meta["adjusted_effect"], -2, atol=3 * 0.37)
    assert tests.set_index("group").loc["rapamycin", "finding"] == "no clear effect"


def test_opposite_effects_cancel_in_the_meta_analysis(run):
    parts = [animals({"control": 0, "drug": x}, experiment=f"e{x}", age_months=9) for x in (-9, 9)]
    _, tests = run(pd.concat(parts))
    assert (tests["p"][:2] < 0.001).all()
    assert tests["p"][2] == pytest.approx(1)


def test_a_shared_control_is_counted_once(run):
    _, tests = run(animals({"control": 0, "low": -1, "high": -2}, treatment="drug"))
    assert tests["n_control"].tolist() == [8, 8, 8]
    assert tests["z"][2] == pytest.approx(tests["z"][:2].sum() / np.sqrt(3), rel=1e-5)


def test_repeated_samples_of_a_donor_add_no_evidence(run):
    table = animals({"control": 0, "CR": -1})
    table["donor"] = table["sample"]
    _, once = run(table)
    _, thrice = run(pd.concat(table.assign(sample=table["sample"] + copy) for copy in "abc"))
    figures = ["n", "effect", "lower", "p", "adjusted_p"]
    np.testing.assert_allclose(thrice[figures], once[figures], rtol=1e-5)


def test_donors_in_both_groups_are_paired(run):
    table = animals({"control": 0, "drug": -1}, noise=0.2, age_months=9, donor=[*"abcdefgh"] * 2)
    table["predicted_age"] += np.tile(np.arange(8) * 5, 2)
    _, tests = run(table)
    paired = stats.ttest_rel(*np.split(table["predicted_age"].to_numpy(), 2))
    assert tests["adjusted_p"][0] == pytest.approx(paired.pvalue, rel=1e-5)
    assert tests["finding"][0] == "younger"


def test_tissues_are_tested_apart(run):
    liver = animals({"control": 0, "CR": -4}, tissue="liver", batch="one")
    blood = animals({"control": 20, "CR": 20}, seed=2, tissue="blood", batch="one")
    _, tests = run(pd.concat([liver, blood]))
    findings = tests.set_index("tissue")["finding"].to_dict()
    assert findings == {"liver": "younger", "blood": "no clear effect"}


@pytest.mark.parametrize(
    ("cause", "columns"),
    [
        ("age", {"age_months": [6] * 8 + [20] * 8}),
        ("age", {"age_months": np.arange(16) + 5}),
        ("age", {"age_months": [6] * 7 + [13.1, 13] + [20] * 7}),
        ("sex", {"sex": ["F"] * 8 + ["M"] * 8}),
        ("batch", {"batch": ["a"] * 8 + ["b"] * 8}),
        ("batch", {"batch": ["a"] * 9 + ["b"] * 7}),
    ],
)
def test_confounded_groups_get_no_effect(run, cause, columns):
    _, tests = run(animals({"control": 0, "CR": -5}, **columns))
    assert tests["status"][0] == "confounded"
    assert tests["note"][0] == f"cannot be told apart from {cause}"
    assert tests[["effect", "p", "adjusted_p"]].isna().all(axis=None)


def test_a_difference_that_sex_explains_is_no_finding(run):
    table = animals(
        {"control": 0, "CR": 0}, 20, age_months=9, sex=[*"F" * 17, *"MMMFFF", *"M" * 17]
    )
    table["predicted_age"] += 6 * (table["sex"] == "M")
    test = run(table)[1].iloc[0]
    assert test["p"] < 0.01 < test["adjusted_p"]
    assert test["finding"] == "no clear effect"
    assert "differ in sex" in test["note"]


def test_birthdays_a_day_apart_are_one_age(run):
    _, tests = run(animals({"control": 0, "CR": -4}, age_months=[24] * 8 + [24.03] * 8))
    assert tests["finding"][0] == "younger"


def test_tiny_groups_get_an_exact_p_or_none(run):
    assert run(animals({"control": 0, "CR": -9}, 3, age_months=9))[1]["p"][0] == pytest.approx(0.1)
    assert run(animals({"control": 0, "CR": -9}, 1, age_months=9))[1]["status"][0] == "not tested"


def test_factorial_design(run):
    cells = {"control": 0, "mother": 2, "pup": 0, "Mother+pup": 6}
    table = animals(cells, age_months=2, noise=0.5)
    tests = run(table)[1].fillna({"control": ""}).set_index(["kind", "group", "control"])
    means = table.groupby("group")["predicted_age"].mean()
    with_mother, without = means["Mother+pup"] - means["mother"], means["pup"] - means["control"]
    effects = tests["effect"]
    assert effects["comparison", "Mother+pup", "mother"] == pytest.approx(with_mother, rel=1e-5)
    assert effects["main effect", "pup", ""] == pytest.approx((with_mother + without) / 2, rel=1e-5)
    interaction = tests.loc["interaction", "mother x pup", ""]
    assert interaction["effect"] == pytest.approx(with_mother - without, rel=1e-5)
    assert interaction["finding"] == "not additive"
    np.testing.assert_allclose(tests["q"], stats.false_discovery_control(tests["p"]), rtol=1e-5)


def test_training_rows_are_never_used_and_every_sample_has_a_row(run):
    table = animals({"control": 0, "CR": -3}, exclude=["tumour"] + [""] * 15)
    table.loc[1, "age_months"] = np.nan
    held = table[["sample", "predicted_age"]].assign(scheme="kfold", status="ok")
    held.loc[2, ["predicted_age", "status"]] = np.nan, "no age: too few sites"
    fitted = held.assign(scheme="training", predicted_age=99)[:4].drop(2)
    found, tests = run(table, pd.concat([fitted, held.drop([3, 4])]))
    assert found["note"][:5].tolist() == [
        "excluded: tumour",
        "no age",
        "no age: too few sites",
        "the clock was trained on it, with no held-out prediction",
        "no predicted age",
    ]
    assert found["acceleration"].notna().tolist() == [False] * 5 + [True] * 11
    assert found["predicted_age"].max() < 99
    assert tests["n_control"][0] == 3


def test_predictions_are_brought_to_the_sheets_unit(run):
    table = animals({"control": 0, "CR": -3})
    in_days = table[["sample"]].assign(predicted_age=table["predicted_age"] * 30.4375, unit="days")
    assert run(table, in_days)[1]["effect"][0] == pytest.approx(run(table)[1]["effect"][0])


def test_groups_without_an_experiment_or_a_control(run):
    table = animals({"Control": 0, "CR": -3})
    assert run(table.drop(columns="experiment"))[1]["finding"].tolist() == ["younger"]
    assert "group named control" in run(table.replace({"Control": "chow"}))[1]["note"][0]
    assert run(table.drop(columns=["experiment", "group"]))[1].empty


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda p: pd.concat([p, p[:1]]), "row 18 repeats sample"),
        (lambda p: p.assign(sample=p["sample"] + "x"), "share no sample"),
        (lambda p: p.assign(predicted_age="old"), "row 2, predicted_age"),
        (lambda p: p.assign(age=400), "column named `unit`"),
    ],
)
def test_bad_predictions_are_refused(run, capsys, change, message):
    table = animals({"control": 0, "CR": -3})
    run(table, change(table[["sample", "predicted_age"]]), status=2)
    assert message in capsys.readouterr().err


def test_p_values_are_uniform_without_an_effect(run):
    table = animals({"control": 0, "a": 0, "b": 0}, 10, treatment="drug", sex=["F", "M"] * 15)
    rng = np.random.default_rng(1)
    seeds = [
        table[["sample"]].assign(
            clock=seed, predicted_age=table["age_months"] + rng.normal(size=30)
        )
        for seed in range(60)
    ]
    _, tests = run(table, pd.concat(seeds))
    for _, rows in tests.groupby("group"):
        assert stats.kstest(rows["p"], "uniform").pvalue > 0.01
        assert stats.kstest(rows["adjusted_p"], "uniform").pvalue > 0.01


def test_small_batches_of_matched_ages_keep_the_rank_test_calibrated(run):
    ages, batches = np.tile([6, 20], 12), np.tile(np.repeat(np.arange(6), 2), 2)
    table = animals({"control": 0, "CR": 0}, 12, age_months=ages, batch=batches)
    treated, within = (table["group"] == "CR").to_numpy(), np.eye(6)[batches]
    lines = np.hstack([within, within * ages[:, None]])

    def score(predicted):
        return rank_score(residuals(predicted, lines), treated, lines)

    assert run(table)[1]["z"][0] == pytest.approx(score(table["predicted_age"].to_numpy()))
    scores = [score(noise) for noise in np.random.default_rng(1).normal(size=(2000, 24))]
    assert np.var(scores) == pytest.approx(1, abs=0.1)
    assert 0.03 < np.mean(np.abs(scores) > 1.96) < 0.06


def test_samples_without_a_group_are_counted_in_the_note(run):
    table = animals({"control": 0, "CR": -3})
    table.loc[:1, "group"] = ""
    assert run(table)[1]["note"][0] == "2 samples of the experiment have no group"
