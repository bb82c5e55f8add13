"""Groups of values side by side: a box for each, with every value as a point."""

from collections.abc import Mapping

import numpy as np
from matplotlib.axes import Axes

from epiclock.arrays import Floats
from epiclock.report.style import GREY, INK, PALETTE, short


def draw_strips(axes: Axes, groups: Mapping[str, Floats]) -> None:
    """The first group, the reference, is grey."""
    line = {"color": INK, "linewidth": 0.8}
    axes.boxplot(
        list(groups.values()),
        positions=range(len(groups)),
        widths=0.55,
        showfliers=False,
        showcaps=False,
        boxprops=line,
        whiskerprops=line,
        medianprops={"color": INK, "linewidth": 1.6},
    )
    jitter = np.random.default_rng(0)
    for place, values in enumerate(groups.values()):
        colour = PALETTE[(place - 1) % len(PALETTE)] if place else GREY
        spread = place + jitter.uniform(-0.17, 0.17, len(values))
        axes.scatter(spread, values, s=14, color=colour, alpha=0.8, linewidths=0, zorder=3)
    names = (short(name, 40).replace(" ", "\n", len(groups) - 2) for name in groups)
    labels = [f"{name}\nn = {len(x)}" for name, x in zip(names, groups.values(), strict=True)]
    axes.set_xticks(range(len(groups)), labels, fontsize=8 if len(groups) < 4 else 6.5)
