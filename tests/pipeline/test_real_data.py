"""Other people's data, through the whole pipeline."""

import json
import shutil

import numpy as np
import pandas as pd
import pytest

from epiclock.io.counts import read_counts
from pipeline.runner import LIKE_26, PIPELINE, run_pipeline
from support import needs

pytestmark = PIPELINE


def test_mouse_blood_gives_the_known_sites_and_accuracy(tmp_path, real_data):
    sheet = real_data / "mouse_blood/samplesheet.csv"
    run = run_pipeline(tmp_path, "--input", sheet, "--cv", "kfold", "--max_cpus", 1, env=LIKE_26)
    assert 10_017 in json.loads((run.results / "matrix/summary.json").read_text()).values()
    predictions = pd.read_csv(run.results / "clocks/predictions.tsv", sep="\t")
    held = predictions.query("clock == 'elastic_net' and scheme == 'kfold'")
    assert np.corrcoef(held["age"], held["predicted_age"])[0, 1] >= 0.83
    assert (held["age"] - held["predicted_age"]).abs().median() <= 2.6


@pytest.mark.parametrize(
    "aligner", ["bismark", pytest.param("bsseeker2", marks=needs("bs_seeker2-align.py", "bowtie"))]
)
def test_one_sample_gives_counts_and_says_why_there_is_no_clock(tmp_path, real_data, aligner):
    reads = real_data / "reads/bsseeker2"
    (tmp_path / "sheet.csv").write_text(f"sample,fastq_1,age_weeks\none,{reads}/RRBS.fastq.gz,9\n")
    arguments = ("--input", "sheet.csv", "--fasta", reads / "genome.fa", "--aligner", aligner)
    run = run_pipeline(tmp_path, *arguments)

    theirs = pd.read_csv(reads / "RRBS.CGmap.gz", sep="\t", header=None)
    ours = read_counts(run.results / "counts/one.parquet")
    assert len(ours) > 800
    assert np.isin(ours.sites.positions, theirs[theirs[3] == "CG"][2]).mean() > 0.95
    assert (run.results / "qc/samples.tsv").exists()
    assert not list(run.results.glob("clocks/*.clock"))
    assert "No clock was trained" in run.output
    assert "no clock" in (run.results / "report.html").read_text().lower()


def test_a_published_clock_gives_ages_and_tests_without_training(tmp_path, real_data):
    # The table is in the cache, so nothing is downloaded.
    table = real_data / "clocks/Thompson2018_SuppTable1_elasticnet.txt"
    shutil.copy(table, tmp_path / "Thompson2018-ElasticNet_aging_clock.txt")
    sheet = pd.read_csv(real_data / "mouse_blood/samplesheet.csv")
    sheet["calls"] = [real_data / "mouse_blood" / path for path in sheet["calls"]]
    sheet["experiment"] = "placebo"
    sheet["group"] = np.resize(["control", "treated"], len(sheet))
    sheet.to_csv(tmp_path / "sheet.csv", index=False)
    arguments = ("--input", "sheet.csv", "--clocks", "thompson2018", "--reference", "all")
    run = run_pipeline(tmp_path, *arguments, env={"EPICLOCK_CACHE": str(tmp_path)})

    assert not run.processes() & {"MATRIX", "TRAIN"}
    ages = pd.read_csv(run.results / "clocks/predictions.tsv", sep="\t")
    assert list(ages["sample"]) == list(sheet["sample"])
    assert ages["age"].corr(ages["predicted_age"]) >= 0.65
    assert len(pd.read_csv(run.results / "acceleration/tests.tsv", sep="\t")) >= 1
    assert "Thompson" in (run.results / "report.html").read_text()
