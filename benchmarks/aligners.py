"""The steps that the alignment benchmarks share. Each returns what it cost.

A step's cost is kept in its folder, so a second run in the same folder repeats no peer.
"""

import json
import shutil
from dataclasses import astuple
from pathlib import Path

from measure import Cost, measure


def once(record: Path, *command: object) -> Cost:
    """Run a command in the folder of `record`, unless that file says that it has been run."""
    if not record.exists():
        record.write_text(json.dumps(astuple(measure(*command, cwd=record.parent))))
    return Cost(*json.loads(record.read_text()))


def trim(folder: Path, *fastqs: str) -> Cost:
    options = ["--rrbs", "--no_poly_g", "--basename", "reads", "-o", "."]
    paired = ["--paired"] * (len(fastqs) - 1)
    return once(folder / "trim.json", "trim_galore", *options, *paired, *fastqs)


def bismark(folder: Path, name: str, fasta: Path, *arguments: object) -> Cost:
    """Write `name`.bam. The cost is that of aligning, without the index."""
    index = folder / f"bismark_{fasta.stem}"
    if not index.exists():
        index.mkdir()
        shutil.copy(fasta, index)
    once(index / "prepare.json", "bismark", "prepare", ".")
    command = "bismark", "align", "--genome", index, "--basename", name, *arguments
    return once(folder / f"{name}.json", *command)


def build_founders(folder: Path) -> list[str]:
    """From genome.fa and founders.vcf to founders/ and panel/. Returns the founders' names."""
    fasta = "--fasta", "genome.fa"
    prepare = "epiclock", "founders", "prepare", "founders.vcf", *fasta, "--out", "prepared"
    once(folder / "prepare.json", *prepare)
    names = json.loads((folder / "prepared" / "founders.json").read_text())["sets"]["DO"]
    (folder / "founders").mkdir(exist_ok=True)
    for name in names:
        vci, reference = f"founders/{name}.vci", "prepared/genome.fa"
        steps = {
            "vcf2vci": ("-i", f"prepared/{name}.vcf.gz", "-f", reference, "-s", name, "-o", vci),
            "patch": ("-i", reference, "-c", f"{vci}.gz", "-o", f"{name}.snps.fa"),
            "transform": ("-i", f"{name}.snps.fa", "-c", f"{vci}.gz", "-o", f"founders/{name}.fa"),
        }
        for step, arguments in steps.items():
            once(folder / f"{name}.{step}.json", "g2gtools", step, "-p", 1, *arguments)
    once(
        folder / "panel.json", "epiclock", "founders", "panel", "founders", *fasta, "--out", "panel"
    )
    return names
