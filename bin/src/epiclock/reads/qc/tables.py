"""The cohort's quality tables, and their MultiQC sections."""

import html
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from epiclock.io.files import whole_file
from epiclock.io.tables import write_table
from epiclock.reads.qc.sample import Quality

COUNTS = [
    *("raw_reads", "trimmed_reads", "reads_without_motif", "aligned_reads"),
    *("cpgs", "cpgs_10x", "end_repair_clipped"),
]
POSITION_COLUMNS = ["sample", "mate", "position", "methylated", "total"]


def write_qc(folder: Path, qualities: Mapping[str, Quality]) -> pd.DataFrame:
    """Write every file, and return the table of samples."""
    samples, positions = _sample_table(qualities), _position_table(qualities)
    write_table(folder / "samples.tsv", samples)
    write_table(folder / "methylation_by_position.tsv", positions)
    if len(founders := _founder_table(qualities)):
        write_table(folder / "founders.tsv", founders)
    _write_section(folder, "samples", _samples_section(samples))
    for mate in (1, 2):
        _write_section(folder, f"read_{mate}", _position_section(positions, mate))
    return samples


def _sample_table(qualities: Mapping[str, Quality]) -> pd.DataFrame:
    rows = [
        {
            "sample": sample,
            **quality.figures,
            "flags": "; ".join(dict.fromkeys(flag for flag, _ in quality.flags)),
            "notes": " ".join(note for _, note in quality.flags),
        }
        for sample, quality in qualities.items()
    ]
    table = pd.DataFrame(rows, columns=None if rows else ["sample", *COUNTS, "flags", "notes"])
    return table.astype(dict.fromkeys(COUNTS, "Int64")).round(5)


def _position_table(qualities: Mapping[str, Quality]) -> pd.DataFrame:
    rows = [
        (sample, int(mate.removeprefix("read_")), position, *reads)
        for sample, quality in qualities.items()
        for mate, calls in quality.tallies.get("by_position", {}).items()
        for position, reads in enumerate(zip(calls["methylated"], calls["total"], strict=True), 1)
    ]
    table = pd.DataFrame(rows, columns=POSITION_COLUMNS)
    methylated, total = (table[name].astype(float) for name in ("methylated", "total"))
    return table.assign(methylation=(methylated / total.replace(0, np.nan)).round(5))


def _founder_table(qualities: Mapping[str, Quality]) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "sample": sample,
            "founder": founder,
            "reads": round(reads),
            "share": round(reads / (sum(tallies["reads"].values()) or np.nan), 5),
            **{name: tallies[name] for name in ("calls", "unlifted_calls", "withheld_calls")},
        }
        for sample, quality in qualities.items()
        if (tallies := quality.tallies.get("founders"))
        for founder, reads in tallies["reads"].items()
    )


def _samples_section(samples: pd.DataFrame) -> dict[str, Any]:
    table = samples.drop(columns="notes").set_index("sample")
    shapes = dict.fromkeys(COUNTS, "{:,.0f}") | {"median_depth": "{:,.1f}"}
    return {
        "section_name": "Methylation calls",
        "description": "Rates are fractions; a pair is one read. qc/samples.tsv explains flags.",
        "plot_type": "table",
        "pconfig": {"id": "epiclock_samples_table", "title": "epiclock: samples"},
        "headers": {
            name: {"title": name.replace("_", " "), "format": shapes.get(name, "{:.3f}")}
            for name in table
        },
        "data": {
            _as_text(sample): row.dropna().to_dict()
            for sample, row in table.astype(object).iterrows()
        },
    }


def _position_section(positions: pd.DataFrame, mate: int) -> dict[str, Any]:
    measured = positions[(positions["mate"] == mate) & (positions["total"] > 0)]
    return {
        "section_name": f"Methylation along read {mate}",
        "description": "CpG methylation by position in the read, which should not matter.",
        "plot_type": "linegraph",
        "pconfig": {
            "id": f"epiclock_read_{mate}_plot",
            "title": f"epiclock: read {mate}",
            "xlab": "Position in the read",
            "ylab": "Methylated fraction",
            "ymin": 0,
            "ymax": 1,
        },
        "data": {
            _as_text(sample): dict(zip(rows["position"], rows["methylation"], strict=True))
            for sample, rows in measured.groupby("sample", sort=False)
        },
    }


def _as_text(sample: str) -> str:
    """MultiQC escapes only some characters of a name before it puts it in its page."""
    return html.escape(sample)


def _write_section(folder: Path, name: str, section: dict[str, Any]) -> None:
    path = folder / f"epiclock_{name}_mqc.json"
    if not section["data"]:
        path.unlink(missing_ok=True)
        return
    place = {"id": f"epiclock_{name}", "parent_id": "epiclock", "parent_name": "epiclock"}
    with whole_file(path) as scratch:
        scratch.write_text(json.dumps(place | section, allow_nan=False))
