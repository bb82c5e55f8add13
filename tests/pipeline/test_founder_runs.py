"""Founder-aware alignment through the pipeline."""

import shutil
from dataclasses import replace

import numpy as np
import pandas as pd

from epiclock.simulate.founders import simulate_animal
from epiclock.simulate.reads import write_fastq
from founders.strains import EXACT, counts_table, cytosines, simulate_strains
from pipeline.runner import LIKE_26, PIPELINE, run_pipeline
from support import needs

pytestmark = [*PIPELINE, needs("g2gtools")]


def test_outbred_inbred_and_other_mice_in_one_sheet_and_again_from_ready_made_genomes(tmp_path):
    founders = simulate_strains(tmp_path)
    reference, cast, pwk = map(founders.haplotype, range(3))
    methylated, library = np.array([1.0]), replace(EXACT, sizes=(40, 220))
    write_fastq([tmp_path / "cast.fq.gz"], simulate_animal([cast], methylated, 3000, library))
    pairs = simulate_animal([pwk], methylated, 1500, replace(library, paired=True))
    write_fastq([tmp_path / "pwk_1.fq.gz", tmp_path / "pwk_2.fq.gz"], pairs)
    (tmp_path / "sheet.csv").write_text(
        "sample,fastq_1,fastq_2,strain\n"
        "outbred,cast.fq.gz,,DO\ninbred,pwk_1.fq.gz,pwk_2.fq.gz,PWK/PhJ\nother,cast.fq.gz,,BXD1\n"
    )
    common = "--input", "sheet.csv", "--fasta", "genome.fa", "--chunk_reads", 2000, "--max_cpus", 1

    run = run_pipeline(tmp_path, *common, "--founder_vcf", "founders.vcf", env=LIKE_26)
    counts = {path.stem: counts_table(path) for path in (run.results / "counts").iterdir()}
    destroyed = cytosines(reference) - cytosines(cast)
    assert counts["other"].index.isin(destroyed).sum() > 30
    for sample, haplotype in (("outbred", cast), ("inbred", pwk)):
        assert len(counts[sample]) > 800
        assert set(counts[sample].index) <= cytosines(haplotype)
        assert counts[sample]["methylated"].sum() > 0.999 * counts[sample]["total"].sum()
    table = pd.read_csv(run.results / "qc/founders.tsv", sep="\t")
    main = table.query("share > 0.95").set_index("sample")["founder"].to_dict()
    assert main == {"outbred": "CAST_EiJ", "inbred": "PWK_PhJ"}
    assert sum(task.startswith("FOUNDER_ALIGN") for task in run.tasks()) == 2 * 3 + 1

    shutil.move(run.results / "reference/founders", tmp_path / "ready")
    again = run_pipeline(tmp_path, *common, "--founder_genomes", "ready", "-resume")
    assert "G2GTOOLS" not in again.processes()
    for sample in ("outbred", "inbred"):
        found = counts_table(again.results / f"counts/{sample}.parquet")
        pd.testing.assert_frame_equal(found, counts[sample])
