from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from bed_reader import open_bed

from epiclock.io.genes import read_genes
from epiclock.io.sheet import read_sheet

SMALL = ("--samples", 9, "--no-experiments", "--no-strains")


@pytest.fixture(scope="module")
def demo(epiclock, tmp_path_factory):
    folder = tmp_path_factory.mktemp("cohort")
    epiclock("simulate", "cohort", "--out", folder)
    return folder


def truth(folder, name):
    return pd.read_csv(folder / "truth" / f"{name}.tsv", sep="\t")


def test_the_sheet_names_files_that_exist_and_hides_the_truth(demo):
    sheet = read_sheet(demo / "samplesheet.csv")
    assert all(Path(path).is_file() for run in sheet.runs for path in run.paths)
    assert str(demo) not in (demo / "samplesheet.csv").read_text()
    reads = [run for run in sheet.runs if run.kind == "fastq"]
    assert (len(reads), len({run.sample for run in reads})) == (16, 15)
    assert {(run.library, len(run.paths)) for run in reads} >= {("rrbs", 2), ("nugen", 1)}
    assert not {"effect", "biological_age"} & set(sheet.samples)
    assert len(read_genes(demo / "genes.gtf")) > 40


def test_groups_are_matched_with_their_controls(demo):
    animals = truth(demo, "samples").sort_values(["age_months", "sex"])
    for _, experiment in animals.groupby("experiment"):
        groups = dict(list(experiment.groupby("group")))
        control = groups["control"][["age_months", "sex"]].to_numpy()
        assert all(np.array_equal(g[["age_months", "sex"]], control) for g in groups.values())


def test_the_planted_locus_sets_the_pace_of_its_strains(demo):
    panel = truth(demo, "samples").dropna(subset="strain")
    with open_bed(demo / "genotypes.bed") as bed:
        genotypes = pd.DataFrame(bed.read(), bed.iid, bed.sid)
    copies = genotypes.loc[panel["strain"], truth(demo, "locus")["snp"][0]]
    assert np.corrcoef(copies, panel["biological_age"])[0, 1] > 0.9


def test_the_same_seed_gives_the_same_bytes_and_shuffling_changes_only_ages(epiclock, tmp_path):
    def files(name, *options):
        folder = tmp_path / name
        epiclock("simulate", "cohort", *SMALL, "--fastq-samples", 2, *options, "--out", folder)
        return {path.name: path.read_bytes() for path in folder.rglob("*.*")}

    plain, shuffled = files("plain"), files("shuffled", "--shuffle-ages")
    assert [name for name in plain if plain[name] != shuffled[name]] == ["samplesheet.csv"]
    assert "genotypes.bed" not in plain


def test_every_sample_can_be_reads(epiclock, tmp_path):
    epiclock("simulate", "cohort", *SMALL, "--fastq-samples", 0, "--all-fastq", "--out", tmp_path)
    assert {run.kind for run in read_sheet(tmp_path / "samplesheet.csv").runs} == {"fastq"}


def test_reads_come_with_their_truth(epiclock, tmp_path, capsys):
    options = ("--count", 50, "--genome-length", 90_000, "--paired", "--out", tmp_path)
    epiclock("simulate", "reads", "--library", "pbat", *options, status=2)
    assert "Use rrbs, " in capsys.readouterr().err
    epiclock("simulate", "reads", "--library", "wgbs", *options)
    assert len(truth(tmp_path, "reads")) == 50
    assert len(read_sheet(tmp_path / "samplesheet.csv").runs[0].paths) == 2
