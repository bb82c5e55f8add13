"""The pan-epigenetic workflow under real Nextflow."""

import pandas as pd
import pytest

from pan.cohorts import read
from pipeline.runner import LIKE_26, PIPELINE, run_pipeline

pytestmark = PIPELINE


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    return run_pipeline(tmp_path_factory.mktemp("pan"), "-profile", "test_pan", env=LIKE_26)


def test_the_demo_recovers_what_was_planted(demo):
    pan = demo.results / "pan"
    assert sum(task.startswith("PAN_TRAIN_PART") for task in demo.tasks()) == 2
    summary = read(pan / "clocks" / "summary.tsv").query("headline == 'yes'")
    assert len(summary) == 12 and summary["within_rho"].min() > 0.3
    overlaps = read(pan / "associations" / "overlaps.tsv")
    assert len(overlaps) == 36 and (overlaps["p_bonferroni"] < 0.05).all()
    # With so few mice, the shuffles of age lack the power to confirm every pair.
    assert (overlaps["significant"] == "no").sum() <= 1
    assert "planted repressed genes" in set(read(pan / "associations" / "enrichment.tsv")["term"])
    assert (read(pan / "clocks" / "interventions.tsv")["effect"] < 0).all()
    assert "pan_synchrony_and_treatments" in (demo.results / "report.html").read_text()


def test_each_species_reads_go_to_its_own_genome(demo):
    genes = pd.read_parquet(demo.results / "pan" / "genes.parquet").filter(like="_DNAm")
    for species in ("human", "mouse"):
        methylomes = genes.filter(like=species)
        from_reads, from_calls = methylomes.iloc[:, 0], methylomes.iloc[:, 1:].mean(axis=1)
        assert from_reads.corr(from_calls) > 0.4


def test_a_saved_clock_scores_a_sheet(demo, tmp_path):
    simulated = next((demo.results.parent / "work").glob("*/*/simulated/pathways.gmt")).parent
    sheet = pd.read_csv(simulated / "samplesheet.csv").query("layer == 'H3K27ac'")[::10]
    sheet = sheet.assign(peaks=f"{simulated}/" + sheet["peaks"])
    sheet.to_csv(tmp_path / "sheet.csv", index=False)
    run = run_pipeline(
        tmp_path,
        *("--workflow", "pan", "--input", "sheet.csv"),
        *("--clocks", demo.results / "pan" / "clocks" / "pan.clock"),
        *("--genome", "simulated_mouse", "--human_genome", "simulated_human"),
    )
    ages = read(run.results / "pan" / "predictions.tsv")
    assert len(ages) == len(sheet) and ages["predicted_age"].corr(ages["age"]) > 0.9
    assert "PAN_TRAIN" not in run.processes()
