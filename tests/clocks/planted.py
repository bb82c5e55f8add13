"""Small cohorts with a planted age signal, and R's answers for them."""

import subprocess
from pathlib import Path

import numpy as np

SCRIPT = Path(__file__).parents[2] / "benchmarks" / "cv_glmnet.R"


def cohort(samples, sites, seed=1, strength=0.1):
    """A tenth of the sites follow age, a tenth vary in few samples, and the last is constant."""
    rng = np.random.default_rng(seed)
    ages = rng.uniform(2, 28, samples).round(1)
    values = rng.uniform(0.3, 0.7, sites) + rng.normal(0, 0.05, (samples, sites))
    slopes = rng.uniform(-strength, strength, values[:, ::10].shape[1])
    values[:, ::10] += np.outer(ages - 15, slopes) / 13
    values[:, 1::10] *= rng.random(values[:, 1::10].shape) < 2 / samples
    values[:, -1] = 0.3
    return values.astype(np.float32), ages


def cv_glmnet(folder, values, ages, folds, inner, alpha, rule="min"):
    """For each outer fold but 0: the fold, the penalty, all predictions, and the coefficients."""
    values.tofile(folder / "values.f32")
    np.savetxt(folder / "samples.txt", np.column_stack(np.broadcast_arrays(ages, folds, inner)))
    command = ["Rscript", SCRIPT, folder, str(alpha), "1e-13", f"lambda.{rule}"]
    fits = np.loadtxt(subprocess.check_output(command, text=True).splitlines(), ndmin=2)
    return [(fit[0], fit[1], *np.split(fit[2:], [len(ages)])) for fit in fits]
