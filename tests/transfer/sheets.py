"""Typed call files and sheets, and running `predict` on them."""

import pandas as pd


def write_calls(path, rows):
    """Bismark coverage from rows of chromosome, position, methylated and total reads."""
    lines = (f"{c}\t{p}\t{p}\t{100 * m / t}\t{m}\t{t - m}\n" for c, p, m, t in rows if t)
    path.write_text("".join(lines))


def write_sheet(folder, calls, name="sheet.csv", **columns):
    """`calls` maps each sample to its rows."""
    for sample, rows in calls.items():
        write_calls(folder / f"{sample}.cov", rows)
    files = [f"{sample}.cov" for sample in calls]
    pd.DataFrame({"sample": list(calls), "calls": files, **columns}).to_csv(
        folder / name, index=False
    )
    return folder / name


def predictions(epiclock, out, sheet, clock, *options):
    epiclock("predict", sheet, "--clock", clock, "--out", out / "ages.tsv", *options)
    return pd.read_csv(out / "ages.tsv", sep="\t").set_index("sample")
