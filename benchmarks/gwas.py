"""A mixed-model scan from PLINK files to its table, kinship included, beside pylmm3 and GEMMA.

Usage: python benchmarks/gwas.py [INDIVIDUALS [SNPS [TOOL,TOOL]]]
"""

import shutil
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from epiclock.io.plink import Genotypes, pack, plink_ids, write_plink
from measure import Cost, measure, print_table

CHROMOSOMES = 19
FAMILIES = 8


def simulate(folder: Path, individuals: int, snps: int) -> None:
    """Inbred lines in families, with a phenotype that follows the families."""
    rng = np.random.default_rng(1)
    family = np.arange(individuals) % FAMILIES
    blocks = []
    for size in np.diff([*range(0, snps, 10_000), snps]):
        frequencies = rng.beta(4, 4, (size, FAMILIES)).astype(np.float32)[:, family]
        carriers = rng.random(frequencies.shape, dtype=np.float32) < frequencies
        blocks.append(pack(2 * carriers.astype(np.uint8)))
    place = np.arange(snps)
    table = pd.DataFrame({"snp": [f"JAX{number:08}" for number in place]}).assign(
        chrom=(place * CHROMOSOMES // snps + 1).astype(str),
        pos=place % (snps // CHROMOSOMES + 1) * 13_001 + 3_000_000,
        effect_allele="A",
        other_allele="G",
    )
    names = [f"line{number}" for number in range(individuals)]
    write_plink(folder / "panel", Genotypes(names, table, np.concatenate(blocks)))
    values = rng.normal(size=FAMILIES)[family] + rng.normal(size=individuals)
    pd.DataFrame({"strain": names, "phenotype": values}).to_csv(folder / "traits.csv", index=False)
    rows = [(plink_ids(name), value) for name, value in zip(names, values, strict=True)]
    (folder / "panel.phenos").write_text("".join(f"{ids} {value}\n" for ids, value in rows))
    (folder / "panel.fam").write_text("".join(f"{ids} 0 0 0 {value}\n" for ids, value in rows))


OURS = "epiclock gwas --phenotypes traits.csv --genotypes panel --out ours"
COMMANDS = {
    "epiclock": [OURS],
    "permutations": [f"{OURS} --permutations 1000"],
    "pylmm3": ["pylmmKinship --bfile panel kin", "pylmmGWAS --bfile panel --kfile kin pylmm.tsv"],
    "GEMMA": ["gemma -bfile panel -gk -o k", "gemma -bfile panel -k output/k.cXX.txt -lmm 1 -o k"],
}


def run(tool: str, folder: Path) -> Cost:
    costs = [measure(*command.split(), cwd=folder) for command in COMMANDS[tool]]
    return Cost(sum(c.cpu_seconds for c in costs), max(c.peak_gb for c in costs), "")


def main(individuals: str = "88", snps: str = "196148", tools: str = ",".join(COMMANDS)) -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        simulate(folder, int(individuals), int(snps))
        ours = run("epiclock", folder)
        rows = []
        for tool in tools.split(","):
            if shutil.which(COMMANDS[tool][0].split()[0]) is None:
                print(f"{tool} is not installed")
                continue
            cost = ours if tool == "epiclock" else run(tool, folder)
            rows.append((tool, cost.cpu_seconds, cost.peak_gb, cost.cpu_seconds / ours.cpu_seconds))
        print_table(["Simulated", "CPU seconds", "Peak GB", "Times epiclock's"], rows)
        if (folder / "pylmm.tsv").exists():
            theirs = pd.read_table(folder / "pylmm.tsv", index_col=0)["P_VALUE"]
            found = pd.read_table(folder / "ours/associations.tsv", index_col=0)["p"]
            print(f"Largest relative gap to pylmm3's p: {(found / theirs - 1).abs().max():.1e}")


if __name__ == "__main__":
    main(*sys.argv[1:])
