"""Other people's data, through the whole pipeline."""

import json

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
