"""What became of a library's reads: for our own QC, and as a bar chart for MultiQC."""

import json
import re
from collections.abc import Mapping
from pathlib import Path

from epiclock.io.files import whole_file

PLACED, HANDED_ON = "placed", "sent to Bismark"


def write_fates(bam: Path, title: str, description: str, fates: Mapping[str, int]) -> None:
    """Write `NAME.align.json` and `NAME_mqc.json` beside `NAME.bam`."""
    section = "epiclock_" + re.sub(r"\W", "_", title.lower())
    # Reads that are handed on are in Bismark's own report.
    given = sum(fates.values()) - fates.get(HANDED_ON, 0)
    reports = {
        ".align.json": {"reads": given, "aligned": fates.get(PLACED, 0)},
        "_mqc.json": {
            "id": section,
            "section_name": title,
            "description": description,
            "plot_type": "bargraph",
            "pconfig": {"id": f"{section}_plot", "title": title, "ylab": "Reads or pairs"},
            "data": {bam.stem: fates},
        },
    }
    for ending, report in reports.items():
        with whole_file(bam.with_name(bam.stem + ending)) as scratch:
            scratch.write_text(json.dumps(report, indent=1) + "\n")
