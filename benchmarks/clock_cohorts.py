"""Simulated cohorts that differ in every way that could favour one kind of clock."""

from dataclasses import dataclass

import numpy as np

from epiclock.clocks.cohort import Cohort
from epiclock.io.sites import Sites


@dataclass(frozen=True)
class Design:
    """Effects are standard deviations on the logit scale. Ages are in months."""

    samples: int = 100
    sites: int = 6000
    ageing_share: float = 0.05
    effect: float = 0.2
    in_regions: bool = True
    curved: bool = True
    youngest: float = 1
    tissues: int = 1
    batches: int = 1
    batch_effect: float = 0.15
    ages_follow_batch: bool = False
    hidden_factors: int = 3
    own_pace: float = 0.05
    depth: float = 30
    plain: bool = False


DESIGNS = {
    "regions, log-like": Design(),
    "regions, linear": Design(curved=False),
    "few strong CpGs": Design(in_regions=False, ageing_share=0.002, effect=0.8, curved=False),
    "scattered CpGs": Design(in_regions=False, ageing_share=0.03, effect=0.3),
    "diffuse": Design(in_regions=False, ageing_share=1, effect=0.04, curved=False),
    "30 animals": Design(samples=30, effect=0.3),
    "5 tissues, 4 batches": Design(samples=150, tissues=5, batches=4),
    "batch follows age": Design(tissues=2, batches=5, batch_effect=0.3, ages_follow_batch=True),
    "prenatal": Design(youngest=-0.4, tissues=2),
    "plain table, tissues unnamed": Design(
        samples=150, tissues=6, in_regions=False, ageing_share=0.01, effect=0.4, plain=True
    ),
    "400 animals, few CpGs, tissues": Design(
        samples=400, tissues=8, batches=3, in_regions=False, ageing_share=0.004, effect=0.5,
        curved=False, hidden_factors=10,
    ),
}  # fmt: skip


def simulate(design: Design, samples: int, seed: int) -> Cohort:
    """`samples` animals, of which any subset is a cohort of the design."""
    random = np.random.default_rng(seed)
    count = design.sites
    opens = random.random(count) < 0.2
    region = np.cumsum(opens)
    positions = np.cumsum(np.where(opens, 5000, random.integers(2, 40, count)))

    def by_region(*shape: int) -> np.ndarray:
        return random.standard_normal((*shape, region[-1] + 1), dtype=np.float32)[..., region]

    def by_site(*shape: int) -> np.ndarray:
        return random.standard_normal((*shape, count), dtype=np.float32)

    draw = by_region if design.in_regions else by_site
    chosen = draw()
    slopes = design.effect * draw() * (chosen >= np.quantile(chosen, 1 - design.ageing_share))
    tissue = random.integers(design.tissues, size=samples)
    batch = random.integers(design.batches, size=samples)
    place = random.random(samples)
    if design.ages_follow_batch:
        place = (place + batch / (design.batches - 1)) / 2
    ages = design.youngest + (30 - design.youngest) * place ** (2 if design.youngest < 0 else 1)
    pace = np.log(ages + 1.5) if design.curved else ages
    pace = (pace - pace.mean()) / pace.std() + random.normal(0, design.own_pace, samples)

    logits = 1.6 * by_region() + 0.4 * by_site() + np.outer(pace, slopes * (1 + 0.3 * by_site()))
    logits += (by_region(design.tissues) * (by_region(design.tissues) > 0.3))[tissue]
    logits += design.batch_effect * by_site(design.batches)[batch]
    hidden = random.normal(0, 0.1, (samples, design.hidden_factors))
    logits += hidden @ by_region(design.hidden_factors)
    logits += 0.15 * by_region(samples) + 0.15 * by_site(samples)
    reach = np.exp(
        0.4 * by_region() + 0.3 * by_region(samples) + random.normal(0, 0.3, (samples, 1))
    )
    total = random.poisson(design.depth * reach)
    methylated = random.binomial(total, 1 / (1 + np.exp(-logits)))
    with np.errstate(invalid="ignore"):
        values = (methylated / total).astype(np.float32)

    sites = Sites(("chr1",), positions)
    told = not design.plain
    return Cohort(
        values=values,
        ages=ages,
        unit="months",
        donors=np.arange(samples),
        batches=(batch * told).astype(str),
        tissues=(tissue * told).astype(str),
        labels=sites.labels(),
        sites=sites if told else None,
        genome="mm10",
        pooled=True,
        methylated=methylated if told else None,
        total=total if told else None,
    )
