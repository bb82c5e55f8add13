"""The report's section on experiments: age acceleration by group, and its tests."""

from typing import Any

import numpy as np
import pandas as pd

from epiclock.report.blocks import Block, Chart, Finding, Section, Table, Text
from epiclock.report.results import Results
from epiclock.report.strips import draw_strips
from epiclock.report.style import BLUE, FAINT, GREY, panels, short
from epiclock.report.wording import clock_name, counted, listed

META = "meta-analysis"
NUMBERS = ["effect", "lower", "upper", "p", "q", "adjusted_effect", "adjusted_p"]
MOST_PANELS = 12
MOST_INTERVALS = 40
INTRODUCTION = (
    "Age acceleration is how far a sample reads older or younger than others of its age, batch and "
    "tissue. A group is called younger or older only if the rank test, corrected for the number of "
    "tests (q), and the regression that adjusts for age, sex and batch are both below 0.05."
)


def intervention_sections(results: Results) -> list[Section]:
    tests = results.table("acceleration/tests.tsv", NUMBERS)
    if tests.empty:
        return []
    clocks = tests["clock"].unique().tolist()
    clock = "ridge" if "ridge" in clocks else clocks[0]
    shown, others = tests[tests["clock"] == clock], tests[tests["clock"] != clock]
    samples = results.table("acceleration/acceleration.tsv", ["acceleration"])
    samples = samples[samples["clock"] == clock].dropna(subset="acceleration")
    blocks: list[Block] = [Text(f"{INTRODUCTION} Results are for the {clock_name(clock)} clock.")]
    if confounded := (shown["status"] == "confounded").sum():
        text = f"No effect is given for {counted(confounded, 'confounded test')}; see the table."
        blocks.append(Text(text, caution=True))
    blocks += [*_groups_chart(shown, samples), *_intervals_chart(shown), _table(shown)]
    if len(others):
        caveat = (
            "Clocks differ in what they detect: Thompson et al. (2018) found the dwarf effect "
            "with ridge, but not with the elastic net. Choose the clock before seeing the tests."
        )
        blocks += [Text(caveat), _table(others, folded=True)]
    return [Section("Interventions", blocks, [_finding(shown, clock)], _methods(tests))]


def _label(test: Any) -> str:
    if test.kind != "comparison":
        return f"{test.group} ({test.kind})"
    return test.group if test.control in ("", "control") else f"{test.group} vs {test.control}"


def _groups_chart(tests: pd.DataFrame, samples: pd.DataFrame) -> list[Block]:
    parts = [
        (place, part, samples[(samples[["experiment", "tissue"]] == list(place)).all(axis=1)])
        for place, part in tests[tests["kind"] == "comparison"].groupby(
            ["experiment", "tissue"], sort=False
        )
    ]
    parts = [part for part in parts if (part[2]["group"] != "").any()]
    if not parts:
        return []
    figure, all_axes = panels(min(len(parts), MOST_PANELS))
    for axes, (place, part, rows) in zip(all_axes, parts, strict=False):
        animals = rows.groupby(["group", "donor"])["acceleration"].mean()
        names = sorted(filter(None, rows["group"].unique()), key=lambda name: name != "control")
        axes.axhline(0, color=FAINT, zorder=0)
        draw_strips(axes, {name: animals[name].to_numpy() for name in names})
        first = part.iloc[0]
        result = f"p = {first['p']:.2g}" if first["status"] == "tested" else first["status"]
        title = short(", ".join(filter(None, place)), 34)
        axes.set_title(f"{title}\n{result if len(part) == 1 else 'tests are in the table'}")
    for axes in all_axes[::3]:
        axes.set_ylabel(f"Age acceleration ({tests['unit'].iloc[0]})".removesuffix(" ()"))
    caption = "Age acceleration by group, a point for each animal, with Kruskal-Wallis p-values."
    if len(parts) > MOST_PANELS:
        caption += f" The first {MOST_PANELS} of {len(parts)} experiments are drawn."
    return [Chart(figure, caption, "acceleration")]


def _intervals_chart(tests: pd.DataFrame) -> list[Block]:
    rows = tests.dropna(subset="lower")
    if not 1 < len(rows) <= MOST_INTERVALS:
        return []
    figure, (axes,) = panels(1, columns=1, height=0.8 + 0.22 * len(rows))
    places = np.arange(len(rows))
    colour = np.where(rows["finding"] == "no clear effect", GREY, BLUE).tolist()
    axes.axvline(0, color=FAINT)
    axes.hlines(places, rows["lower"], rows["upper"], colors=colour)
    axes.scatter(
        rows["effect"], places, c=colour, s=np.where(rows["kind"] == META, 70, 20), zorder=3
    )
    labels = [
        ("" if test.kind == META else f"{short(test.experiment, 20)}: ") + short(_label(test), 50)
        for test in rows.itertuples()
    ]
    axes.set_yticks(places, labels, fontsize=8)
    axes.invert_yaxis()
    axes.set_xlabel(f"Difference in age acceleration ({rows['unit'].iloc[0]})".removesuffix(" ()"))
    caption = "Effects with 95% intervals; below zero is younger. Clear findings are blue."
    return [Chart(figure, caption, "intervention_effects")]


def _table(tests: pd.DataFrame, folded: bool = False) -> Table:
    rows = list(tests.itertuples())
    columns = {
        "Clock": tests["clock"].map(clock_name),
        "Experiment": [", ".join(filter(None, (x.experiment, x.tissue))) for x in rows],
        "Group": [_label(x) for x in rows],
        "Animals": [f"{x.n} vs {x.n_control}" if x.n else "" for x in rows],
        "Effect": tests["effect"],
        "95% interval": [
            "" if np.isnan(x.lower) else f"{x.lower:.2f} to {x.upper:.2f}" for x in rows
        ],
        "p": tests["p"],
        "q": tests["q"],
        "Adjusted effect": tests["adjusted_effect"],
        "Adjusted p": tests["adjusted_p"],
        "Finding": [x.finding or x.status for x in rows],
        "Note": tests["note"],
    }
    frame = pd.DataFrame(columns).drop(columns=[] if folded else "Clock")
    formats = dict.fromkeys(["p", "q", "Adjusted p"], ".2g")
    formats |= dict.fromkeys(["Effect", "Adjusted effect"], "+.2f")
    unit = tests["unit"].iloc[0] or "the predictions' unit"
    caption = f"{'The other clocks' if folded else 'Each test'}, with effects in {unit}."
    return Table(frame, caption, formats, _is_clear(tests), folded)


def _is_clear(tests: pd.DataFrame) -> pd.Series:
    return ~tests["finding"].isin(["", "no clear effect"])


def _finding(tests: pd.DataFrame, clock: str) -> Finding:
    made, clear = tests["p"].count(), tests[_is_clear(tests)]
    if not made:
        return Finding("Not tested", "No experiment could be tested; see Interventions.", True)
    clear = clear.sort_values("kind", key=lambda kind: kind != META, kind="stable")
    said = listed((f"{_label(x)} reads {x.finding}" for x in clear.itertuples()), 3)
    text = f"found a clear effect with the {clock_name(clock)} clock{': ' if said else ''}{said}."
    return Finding(
        f"{len(clear)} of {counted(made, 'test')}", f"These {text}" if said else f"None {text}"
    )


def _methods(tests: pd.DataFrame) -> list[str]:
    kinds = set(tests["kind"][tests["status"] == "tested"])
    sentences = {
        "comparison": "Groups were compared with their controls by the Kruskal-Wallis test, one "
        "value an animal, and by linear regression adjusted for batch, age and sex; p-values were "
        "corrected within each clock by the method of Benjamini and Hochberg.",
        "main effect": "Main effects and interactions came from the same regression.",
        META: "Experiments that shared a treatment were combined by Stouffer's signed, weighted z, "
        "allowing for shared animals.",
    }
    return [
        "Age acceleration was the residual of predicted on true age within each batch and tissue.",
        *(sentence for kind, sentence in sentences.items() if kind in kinds),
    ]
