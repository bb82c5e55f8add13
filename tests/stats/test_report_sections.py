import numpy as np
import pandas as pd
from bed_reader import to_bed

from epiclock.report.gwas import gwas_sections
from epiclock.report.interventions import intervention_sections
from epiclock.report.results import Results


def test_sections_state_the_planted_effect_and_locus(epiclock, tmp_path):
    rng = np.random.default_rng(1)
    copies = 2.0 * rng.integers(2, size=(40, 200))
    names = [f"m{number}" for number in range(60)]
    to_bed(tmp_path / "g.bed", copies, {"iid": names[:40]})
    groups = [""] * 40 + ["control", "CR"] * 10
    table = pd.DataFrame({"sample": names, "strain": names, "age_months": 9, "group": groups})
    table["predicted_age"] = rng.normal(9, 0.5, 60) + np.append(2 * copies[:, 7], [0, -3] * 10)
    table.to_csv(sheet := tmp_path / "sheet.csv", index=False)
    gwas = ["--genotypes", tmp_path / "g", "--out", tmp_path / "gwas"]
    epiclock("acceleration", sheet, "--samples", sheet, "--out", tmp_path / "acceleration")
    epiclock("phenotypes", sheet, "--samples", sheet, *gwas)
    epiclock("gwas", "--phenotypes", tmp_path / "gwas/phenotypes.tsv", *gwas)
    assert "CR reads younger" in intervention_sections(Results(tmp_path))[0].findings[0].text
    assert "best SNP is sid8 " in gwas_sections(Results(tmp_path))[0].findings[0].text
    epiclock(
        "gwas",
        "--phenotypes",
        tmp_path / "gwas/phenotypes.tsv",
        *gwas,
        "--maf",
        0.5,
        "--allow-empty",
    )
    assert "No SNP has" in gwas_sections(Results(tmp_path))[0].blocks[0].text
