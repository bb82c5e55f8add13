"""How far held-out predictions lie from literal nested fits, in percent of the ages' spread.

    python benchmarks/clock_agreement.py glmnet [MATRIX SHEET] [--thresh 1e-12]
    python benchmarks/clock_agreement.py shortcuts [--samples 200 --sites 5000]

`glmnet` compares 10-fold predictions with R's, on a simulated cohort or a given one. `shortcuts`
compares leave-one-out in a large cohort with fits that take no shortcut.
"""

import argparse
import subprocess
import tempfile
from pathlib import Path
from unittest import mock

import numpy as np

from epiclock.clocks.design import Design, predict
from epiclock.clocks.elastic_net import ElasticNet
from epiclock.clocks.folds import make_folds
from epiclock.clocks.ridge import Ridge
from epiclock.io.matrix import read_matrix
from epiclock.io.sheet import read_sheet
from epiclock.simulate.population import simulate_population
from measure import print_table

SOLVERS = {0.5: ElasticNet, 0: Ridge}


def simulated(samples, sites, seed=1):
    """A tenth of the sites vary in only a few samples, which is hardest on shared scales."""
    population = simulate_population(samples, sites, seed=seed)
    values = population.values()
    values = np.where(np.isnan(values), np.nanmean(values, axis=0), values)
    rng = np.random.default_rng(seed)
    values[:, ::10] *= rng.random(values[:, ::10].shape) < 2 / samples
    return values, population.animals["age_months"].to_numpy()


def held_out(solver, values, groups, few):
    """Predictions for the rows of each group in turn, and each fit's penalty."""
    fits = solver.fit_without(groups, few)
    ages = [
        predict(values[rows], fit.intercept, fit.coefficients, solver.design.centres)
        for rows, fit in zip(groups, fits, strict=True)
    ]
    return np.concatenate(ages), np.array([fit.penalty for fit in fits])


def compared(name, ours, theirs, ages):
    gaps = 100 * np.abs(ours[0] - theirs[0]) / ages.std()
    same = np.isclose(ours[1], theirs[1], rtol=1e-4)
    return name, float(np.median(gaps)), float(gaps.max()), f"{same.sum()} of {len(same)}"


def beside_glmnet(values, ages, thresh):
    folds, inner = (make_folds(np.arange(len(ages)), 10, seed) + 1 for seed in (1, 2))
    for alpha, solver in SOLVERS.items():
        with tempfile.TemporaryDirectory() as folder:
            values.tofile(f"{folder}/values.f32")
            np.savetxt(f"{folder}/samples.txt", np.column_stack([ages, folds, inner]))
            script = Path(__file__).with_name("cv_glmnet.R")
            command = ["Rscript", script, folder, str(alpha), thresh, "lambda.min"]
            fits = np.loadtxt(subprocess.check_output(command, text=True).splitlines())
        groups = [np.flatnonzero(folds == fit[0]) for fit in fits]
        theirs = np.concatenate([fit[2 + rows] for fit, rows in zip(fits, groups, strict=True)])
        ours = held_out(solver(Design(values, ages, inner), "min"), values, groups, few=False)
        yield compared(solver.__name__, ours, (theirs, fits[:, 1]), ages)


def shortcuts(values, ages, count):
    design = Design(values, ages, make_folds(np.arange(len(ages)), 10, seed=1))
    groups = list(np.linspace(0, len(ages) - 1, count).astype(int)[:, None])
    for solver in (solver(design, "min") for solver in SOLVERS.values()):
        quick = held_out(solver, values, groups, few=True)
        with mock.patch("epiclock.clocks.ridge.COSTLY_GRAM", np.inf):
            literal = held_out(solver, values, groups, few=False)
        yield compared(type(solver).__name__, quick, literal, ages)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peer", choices=["glmnet", "shortcuts"])
    parser.add_argument("inputs", nargs="*", type=Path)
    parser.add_argument("--samples", type=int, default=200)
    parser.add_argument("--sites", type=int, default=5000)
    parser.add_argument("--held-out", type=int, default=20)
    parser.add_argument("--age-noise", type=float, default=0, help="months; flattens the curve")
    parser.add_argument("--thresh", default="1e-12")
    options = parser.parse_args()
    if options.inputs:
        matrix, sheet = read_matrix(options.inputs[0]), read_sheet(options.inputs[1])
        values, ages = matrix.values, sheet.samples["age"][matrix.samples].to_numpy()
    else:
        values, ages = simulated(options.samples, options.sites)
        ages = np.random.default_rng(1).normal(ages, options.age_noise)
    if options.peer == "glmnet":
        rows = beside_glmnet(values, ages, options.thresh)
    else:
        rows = shortcuts(values, ages, options.held_out)
    print_table(["Model", "Median gap %", "Largest gap %", "Same penalty"], rows)


if __name__ == "__main__":
    main()
