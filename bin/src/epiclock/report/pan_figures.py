"""The four figures of the pan-epigenetic analyses, from the tables that they wrote."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from epiclock.pan.layers import REPRESSION, in_order
from epiclock.report.style import BLUE, FAINT, GREY, INK, PALETTE, RED, panels, short

Panel = Callable[[Axes], None]
SPECIES_COLOURS = {"human": BLUE, "mouse": RED}
SET_COLOURS = {"repressed": BLUE, "activated": RED}
MOST_TERMS = 6
LEGEND: dict[str, Any] = {"fontsize": 7, "handletextpad": 0.3, "labelspacing": 0.25}


def lettered(drawers: Sequence[Panel], columns: int = 3, height: float = 3.0) -> Figure:
    figure, axes = panels(len(drawers), columns, height)
    for letter, draw, ax in zip("abcdefghijkl", drawers, axes, strict=False):
        draw(ax)
        ax.set_title(f"{letter}  {ax.get_title('left')}")
    return figure


def layer_colour(layer: str, layers: Sequence[str]) -> str:
    """The paper's layers keep their colours in every panel."""
    return PALETTE[in_order([*REPRESSION, *layers]).index(layer) % len(PALETTE)]


def _layer_ticks(ax: Axes, layers: Sequence[str]) -> None:
    labels = [short(layer, 14) for layer in layers]
    ax.set_xticks(range(len(layers)), labels, rotation=40, ha="right", rotation_mode="anchor")


def bars(table: pd.DataFrame, value: str, title: str, label: str, ax: Axes) -> None:
    """A bar for each layer and species."""
    layers, groups = in_order(table["layer"]), table.groupby("species")
    width = 0.8 / len(groups)
    for number, (species, part) in enumerate(groups):
        places = part["layer"].map(layers.index) + (number - (len(groups) - 1) / 2) * width
        ax.bar(places, part[value], width, color=SPECIES_COLOURS.get(species, GREY), label=species)
    _layer_ticks(ax, layers)
    ax.axhline(0, color=GREY, linewidth=0.8)
    ax.margins(y=0.2)
    ax.legend(ncols=2, **LEGEND)
    ax.set(title=title, ylabel=label)


def heat_map(pairs: pd.DataFrame, value: str, centre: float, title: str, ax: Axes) -> None:
    """Layer A by layer B. Significant cells carry a star."""
    layers = in_order([*pairs["layer_a"], *pairs["layer_b"]])
    grid = np.full((len(layers), len(layers)), np.nan)
    reach = np.nan_to_num((pairs[value] - centre).abs().max()) or 1
    for a, b, number, significant in pairs[["layer_a", "layer_b", value, "significant"]].to_numpy():
        row, column = layers.index(a), layers.index(b)
        grid[row, column] = number
        text = f"{number:.{1 if centre else 2}f}".replace("0.", "0." if centre else ".")
        ink = "white" if abs(number - centre) > 0.75 * reach else INK
        star = "*" * (significant == "yes")
        ax.text(column, row, text + star, ha="center", va="center", fontsize=6.5, color=ink)
    edges = np.arange(len(layers) + 1) - 0.5
    ax.pcolormesh(
        edges, edges, grid, cmap="RdBu_r", vmin=centre - 1.2 * reach, vmax=centre + 1.2 * reach
    )
    ax.invert_yaxis()
    _layer_ticks(ax, layers)
    ax.set_yticks(range(len(layers)), [short(layer, 14) for layer in layers])
    ax.set_title(title)


def _rhos(correlations: pd.DataFrame, species: str, layer: str) -> pd.Series:
    return pd.to_numeric(correlations[f"{species}_{layer}_rho"], "coerce")


def _spread(correlations: pd.DataFrame, layers: pd.DataFrame, ax: Axes) -> None:
    edges = np.linspace(-1, 1, 41)
    for species, layer in layers[["species", "layer"]].to_numpy():
        counts = np.histogram(_rhos(correlations, species, layer).dropna(), edges)[0]
        colour = layer_colour(layer, in_order(layers["layer"]))
        ax.plot(edges[1:] - 0.025, counts, color=colour, label=short(layer, 14))
    ax.legend(loc="upper left", handlelength=1, **LEGEND)
    ax.set(title=f"Genes and age, {species}", xlabel="Spearman's rho", ylabel="Genes")


def _gene_pair(correlations: pd.DataFrame, pair: pd.Series, title: str, ax: Axes) -> None:
    x, y = (_rhos(correlations, pair["species"], pair[end]) for end in ("layer_a", "layer_b"))
    ax.plot(x, y, ".", markersize=2, alpha=0.5, color=BLUE, rasterized=True)
    ax.set(title=f"{title}, {pair['species']}", xlabel=f"rho in {short(pair['layer_a'])}")
    ax.set_ylabel(f"rho in {short(pair['layer_b'])}")


def change_figure(layers: pd.DataFrame, correlations: pd.DataFrame, talk: pd.DataFrame) -> Figure:
    percent = layers.assign(percent=100 * layers["share_significant"])
    first = layers[layers["species"] == layers["species"].iloc[0]]
    drawers: list[Panel] = [
        partial(bars, percent, "percent", "Genes that change with age", "% of genes, q < 0.05"),
        partial(_spread, correlations, first),
    ]
    for species, pairs in talk.groupby("species"):
        drawers.append(partial(heat_map, pairs, "difference", 0, f"Cross-talk, {species}"))
    found = talk[talk["significant"] == "yes"].sort_values("difference")
    for title, pairs in {
        "Most aligned": found[found["difference"] > 0][-1:],
        "Most opposed": found[found["difference"] < 0][:1],
    }.items():
        drawers += [partial(_gene_pair, correlations, pair, title) for _, pair in pairs.iterrows()]
    return lettered(drawers)


def _between_species(pairs: pd.DataFrame, ax: Axes) -> None:
    colours = np.where(pairs["significant"] == "yes", BLUE, FAINT)
    ax.bar(range(len(pairs)), pairs["fold"], color=colours.tolist())
    ax.axhline(1, color=INK, linestyle=":")
    _layer_ticks(ax, pairs["layer_a"].tolist())
    ax.set(title="Human with mouse", ylabel="Fold overlap")


def _core(correlations: pd.DataFrame, core: pd.DataFrame, layers: pd.DataFrame, ax: Axes) -> None:
    species = core["species"].iloc[0]
    names = layers["layer"][layers["species"] == species].tolist()
    genes = correlations[correlations["gene_id"].isin(core["gene_id"][core["species"] == species])]
    grid = np.column_stack([_rhos(genes, species, layer) for layer in names])
    order = np.lexsort((grid[:, 0], *np.sign(grid.T[::-1])))
    image = ax.imshow(
        grid[order], aspect="auto", cmap="RdBu_r", vmin=-1, vmax=1, interpolation="nearest"
    )
    ax.figure.colorbar(image, ax=ax, label="rho with age")
    _layer_ticks(ax, names)
    ax.set(title=f"Core genes, {species}", ylabel=f"{len(genes):,} genes", yticks=[])


def _terms(terms: pd.DataFrame, gene_set: str, ax: Axes) -> None:
    best = terms.sort_values("q", kind="stable")[:MOST_TERMS]
    strength = -np.log10(best["q"].clip(lower=1e-300))
    ax.barh(range(len(best)), strength, color=SET_COLOURS[gene_set], alpha=0.3)
    for row, term in enumerate(best["term"]):
        ax.text(0, row, f" {short(term, 42)}", va="center", fontsize=7)
    ax.set(title=f"Terms of {gene_set} genes", xlabel="-log10 q", yticks=[])
    ax.set_ylim(MOST_TERMS - 0.5, -0.5)


def shared_genes_figure(
    overlaps: pd.DataFrame,
    core: pd.DataFrame,
    terms: pd.DataFrame,
    layers: pd.DataFrame,
    correlations: pd.DataFrame,
) -> Figure | None:
    drawers: list[Panel] = []
    for name, pairs in sorted(overlaps.groupby("comparison"), key=lambda item: " " in item[0]):
        if name in SPECIES_COLOURS:
            drawers.append(partial(heat_map, pairs, "fold", 1, f"Fold overlap, {name}"))
        else:
            drawers.append(partial(_between_species, pairs))
    if len(core):
        drawers.append(partial(_core, correlations, core, layers))
    drawers += [partial(_terms, part, name) for name, part in terms.groupby("set", sort=False)]
    return lettered(drawers) if drawers else None


def _ages(held: pd.DataFrame, species: str, ax: Axes) -> None:
    layers = in_order(held["layer"])
    for layer in layers:
        part = held[held["layer"] == layer]
        style: dict[str, Any] = {
            "color": layer_colour(layer, layers),
            "markersize": 4,
            "alpha": 0.7,
        }
        points = part["age"], part["predicted_age"]
        ax.plot(*points, ".", label=short(layer, 14), rasterized=len(held) > 3000, **style)
    ax.axline((held["age"].min(),) * 2, slope=1, color=GREY, linestyle=":")
    ax.legend(loc="upper left", **LEGEND)
    unit = held["unit"].iloc[0]
    ax.set(title=f"Pan clock, {species}", xlabel=f"Age ({unit})", ylabel=f"Predicted age ({unit})")


def _against_single(summary: pd.DataFrame, ax: Axes) -> None:
    """Each layer, and each tissue of the single-layer clocks on average, against the pan clock."""
    pan, single = (summary[(summary["clock"] == "pan") == side] for side in (True, False))
    by_layer = single[single["headline"] == "yes"].assign(layer=single["clock"])
    for column, rows, marker in (("layer", by_layer, "o"), ("tissue", single, "^")):
        x, y = (
            table[table[column] != "all"].groupby(["species", column])["rho"].mean()
            for table in (rows, pan)
        )
        for species, both in pd.concat([x, y], axis=1, keys=["x", "y"]).dropna().groupby("species"):
            colour = SPECIES_COLOURS[species]
            ax.plot(both["x"], both["y"], marker, color=colour, label=f"{species}, a {column}")
    ax.axline((summary["rho"].median(),) * 2, slope=1, color=GREY, linestyle=":")
    if ax.get_legend_handles_labels()[0]:
        ax.legend(**LEGEND)
    ax.set(title="One clock or several", xlabel="rho, single-layer clocks", ylabel="rho, pan clock")


def _curves(scaling: pd.DataFrame, ax: Axes) -> None:
    layers = in_order(scaling["layer"])
    for layer in layers:
        curve = scaling[scaling["layer"] == layer].groupby("donors")["rho"].mean()
        ax.plot(curve, ".-", color=layer_colour(layer, layers), label=short(layer, 14))
    ax.legend(**LEGEND)
    ax.set(title=f"Scaling, {scaling['species'].iloc[0]}", xlabel="Training donors", ylabel="rho")


def clock_figure(
    held: pd.DataFrame, summary: pd.DataFrame, transfer: pd.DataFrame, scaling: pd.DataFrame
) -> Figure | None:
    drawers: list[Panel] = [partial(_ages, part, name) for name, part in held.groupby("species")]
    layers = summary[(summary["clock"] == "pan") & (summary["layer"] != "all")].dropna(subset="rho")
    if len(layers):
        drawers.append(
            partial(bars, layers, "within_rho", "Pan clock by layer", "rho within study")
        )
        drawers.append(partial(_against_single, summary))
    if len(transfer := transfer.dropna(subset="change_percent")):
        label = "Change in rho (%)"
        drawers.append(partial(bars, transfer, "change_percent", "Layer left out", label))
    if scaling["rho"].notna().any():
        drawers.append(partial(_curves, scaling))
    return lettered(drawers) if drawers else None


def _gap_pair(gaps: pd.DataFrame, pair: pd.Series, ax: Axes) -> None:
    wide = gaps[gaps["species"] == pair["species"]].pivot(index="donor", columns="layer")["gap"]
    ax.plot(
        wide[pair["layer_a"]], wide[pair["layer_b"]], ".", color=SPECIES_COLOURS[pair["species"]]
    )
    ax.axline((0, 0), slope=pair["slope"], color=INK)
    x, y = (f"{short(pair[end])} gap ({gaps['unit'].iloc[0]})" for end in ("layer_a", "layer_b"))
    ax.set(title=f"Closest pair, {pair['species']}", xlabel=x, ylabel=y)


def _effects(tests: pd.DataFrame, ax: Axes) -> None:
    colours = np.where(tests["significant"] == "yes", BLUE, GREY).tolist()
    ax.hlines(range(len(tests)), tests["lower"], tests["upper"], colours)
    ax.scatter(tests["effect"], range(len(tests)), c=colours, s=16)
    varying = [name for name in ("experiment", "group", "study") if tests[name].nunique() > 1]
    names = [short(", ".join(row)) for row in tests[["layer", *varying]].to_numpy()]
    ax.set_yticks(range(len(tests)), names)
    ax.axvline(0, color=GREY, linestyle=":")
    ax.invert_yaxis()
    ax.set(title="Treated minus control", xlabel=f"Predicted age ({tests['unit'].iloc[0]})")


def _treated(predictions: pd.DataFrame, test: pd.Series, ax: Axes) -> None:
    def sharing(table: pd.DataFrame, *columns: str) -> pd.DataFrame:
        return table[(table[list(columns)] == test[list(columns)]).all(axis=1)]

    alike = sharing(predictions, "species", "study", "layer")
    treated = sharing(alike, "experiment", "group")
    controls = alike[alike["scheme"] == "kfold"]
    if test["controls_from"] == "experiment":
        controls = sharing(alike[alike["group"] == "control"], "experiment")
    controls = controls[controls["tissue"].isin(treated["tissue"])]
    for name, part, colour in (("control", controls, GREY), (test["group"], treated, RED)):
        ax.plot(
            part["age"], part["predicted_age"], "o", ms=4, color=colour, label=f" {short(name)}"
        )
    ax.legend(**LEGEND)
    x, y = (f"{name} ({test['unit']})" for name in ("Age", "Predicted age"))
    ax.set(title=f"Clearest effect, {short(test['layer'], 14)}", xlabel=x, ylabel=y)


def synchrony_figure(
    slopes: pd.DataFrame, gaps: pd.DataFrame, tests: pd.DataFrame, predictions: pd.DataFrame
) -> Figure | None:
    slopes, tests = slopes.dropna(subset="p"), tests.dropna(subset="p")
    drawers: list[Panel] = [
        partial(heat_map, pairs, "slope", 0, f"Slope of age gaps, {species}")
        for species, pairs in slopes.groupby("species")
    ]
    if len(slopes):
        drawers.append(partial(_gap_pair, gaps, slopes.loc[slopes["p"].idxmin()]))
    if len(tests):
        drawers.append(partial(_effects, tests.nsmallest(15, "p").sort_index()))
        drawers.append(partial(_treated, predictions, tests.loc[tests["p"].idxmin()]))
    return lettered(drawers) if drawers else None
