"""The report's sections on the pan-epigenetic associations and clocks."""

from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from epiclock.report.blocks import Block, Chart, Finding, Heading, Section, Table, Text
from epiclock.report.pan_figures import (
    change_figure,
    clock_figure,
    shared_genes_figure,
    synchrony_figure,
)
from epiclock.report.results import Results
from epiclock.report.wording import capitalised, counted, listed

MOST_ROWS = 2000
NUMBERS = (
    *("age", "predicted_age", "lower", "upper", "n", "donors", "profiles", "genes", "unscored"),
    *("top", "rising", "falling", "share_significant", "shared", "expected", "fold", "agreement"),
    *("p", "q", "p_bonferroni", "p_permuted", "p_holm", "difference", "largest_p", "hits", "size"),
    *("combined_score", "rho", "rho_lower", "rho_upper", "median_error", "within_rho"),
    *("baseline_rho", "baseline_error", "new_study_error", "rho_full", "rho_omitted", "rate"),
    *("change_percent", "slope", "unadjusted_slope", "gap", "effect", "treated", "controls"),
    *("within_rate", "within_full", "within_omitted", "similarity", "weight_missing"),
)
HEADERS = {
    "n": "Profiles",
    "rho": "rho",
    "p": "p",
    "q": "q",
    "within_rho": "rho within study",
    "baseline_rho": "Baseline rho",
    "new_study_error": "Error in a new study",
    "p_bonferroni": "p, Bonferroni",
    "p_permuted": "p, shuffled ages",
    "p_holm": "p, Holm",
    "layer_a": "Layer A",
    "layer_b": "Layer B",
    "rho_full": "rho, trained on",
    "rho_omitted": "rho, left out",
    "within_full": "Within study, trained on",
    "within_omitted": "Within study, left out",
    "gene_id": "Gene ID",
}


def pan_sections(results: Results) -> list[Section]:
    return [*_applied(results), *_associations(results), *_clocks(results)]


def _read(results: Results, name: str, text: str = "") -> pd.DataFrame:
    return results.table(f"pan/{name}.tsv", [column for column in NUMBERS if column != text])


def _table(frame: pd.DataFrame, columns: str, caption: str, folded: bool = True) -> list[Block]:
    if frame.empty:
        return []
    shown = frame[columns.split()][:MOST_ROWS]
    shown = shown.rename(
        columns=lambda name: HEADERS.get(name, capitalised(name.replace("_", " ")))
    )
    cut = f" The first {MOST_ROWS:,} of {len(frame):,} rows." * (len(frame) > MOST_ROWS)
    return [Table(shown, caption + cut, folded=folded)]


def _chart(figure: Figure | None, caption: str, name: str) -> list[Block]:
    return [Chart(figure, caption, name)] if figure else []


def _hits(table: pd.DataFrame) -> int:
    return int((table["significant"] == "yes").sum())


def _left_out(results: Results, folder: str) -> list[Block]:
    unused = results.table(f"pan/{folder}/samples.tsv").query("role == 'unused'")
    reasons = unused["reason"].value_counts().rename("profiles").reset_index()
    caption = f"Profiles left out. pan/{folder}/samples.tsv names each."
    return _table(reasons, "reason profiles", caption)


def _applied(results: Results) -> list[Section]:
    ages = _read(results, "predictions")
    if ages.empty:
        return []
    scored = ages["predicted_age"].notna()
    columns = "sample clock species layer age predicted_age lower upper unit similarity status"
    blocks = _table(ages, columns, "Ages, with 90% intervals.", folded=False)
    text = f"ages were given by a saved pan-epigenetic clock, and {(~scored).sum():,} refused."
    finding = Finding(f"{scored.sum():,}", text, caution=bool((ages["status"] != "ok").any()))
    method = "Profiles were summarised over gene bodies and scored singly by a saved XGBoost clock."
    return [Section("Pan-epigenetic ages", blocks, [finding], [method])]


def _associations(results: Results) -> list[Section]:
    title = "Epigenetic layers and age"
    if excuse := results.text("pan/associations/untested.txt"):
        return [Section(title, [Text(excuse, caution=True), *_left_out(results, "associations")])]
    if not results.has("pan/associations/layers.tsv"):
        return []
    layers, talk, overlaps, core, sets = (
        _read(results, f"associations/{name}")
        for name in ("layers", "crosstalk", "overlaps", "core_genes", "sets")
    )
    terms = _read(results, "associations/enrichment", text="genes").query("significant == 'yes'")
    correlations = results.table("pan/associations/correlations.tsv")
    core, settings = core[core["core"] == "yes"], results.json("pan/associations/settings.json")
    fdr = f"{settings['core_fdr']:.0%}"
    blocks = [
        Text(
            f"Top genes overlap more than chance in {_hits(overlaps)} of {len(overlaps)} "
            f"comparisons, and {_hits(talk)} of {len(talk)} ordered pairs of layers show "
            f"cross-talk. There are {counted(core['gene_id'].nunique(), 'core gene')} at an FDR of "
            f"{fdr}, and {counted(len(terms), 'enriched term')}."
        ),
        *_chart(
            change_figure(layers, correlations, talk),
            "Change with age. Cross-talk is the median rho in the column's layer at the genes that "
            "rise most in the row's, less that at the genes that fall most. * Significant.",
            "pan_change_with_age",
        ),
        *_chart(
            shared_genes_figure(overlaps, core, terms, layers, correlations),
            "Shared genes. Fold overlap is the number of top genes in common over the number "
            "expected. Stars and dark bars are significant.",
            "pan_shared_genes",
        ),
        *_table(layers, "species layer profiles donors genes top rising falling", "Genes tested."),
        *_table(
            overlaps,
            "comparison layer_a layer_b shared expected fold p_bonferroni p_permuted significant",
            "Overlaps of top genes.",
        ),
        *_table(
            talk,
            "species layer_a layer_b agreement difference p_bonferroni p_permuted significant",
            "Cross-talk.",
        ),
        *_table(core, "gene_name gene_id species largest_p q", "Core genes."),
        *_table(sets, "set genes expected p_permuted significant", "Repressed and activated sets."),
        *_table(terms, "set library term hits size q combined_score", "Enriched terms."),
        *_left_out(results, "associations"),
    ]
    finding = Finding(
        f"{_hits(overlaps)} of {len(overlaps)}",
        "pairs of layers or species age at more of the same genes than chance would give.",
    )
    methods = [
        "Gene-body signal was correlated with age (Spearman, over donors, within study and tissue) "
        "in each species and layer, with Benjamini-Hochberg correction.",
        f"Overlaps of up to {settings['top']:,} top genes (hypergeometric) and cross-talk "
        "(Mann-Whitney) were Bonferroni-corrected, and had also to exceed "
        f"{settings['permutations']} shuffles of the donors' ages. Core genes passed an FDR of "
        f"{fdr} on their largest p across layers.",
    ]
    if settings["libraries"]:
        methods.append(
            f"Gene sets were tested with gseapy against {listed(settings['libraries'])}."
        )
    return [Section(title, blocks, [finding] if len(overlaps) else [], methods)]


def _accuracy_finding(row: pd.Series) -> Finding:
    unit = row["unit"]
    text = (
        f"median error of the pan clock in held-out {row['species']} donors (rho {row['rho']:.2f}"
    )
    if pd.notna(row["within_rho"]):
        text += f"; within study {row['within_rho']:.2f}"
    text += f"). Study and tissue alone give {row['baseline_error']:.2g}"
    if pd.notna(row["new_study_error"]):
        text += f"; in a new study the clock errs by {row['new_study_error']:.2g}"
    credited = row["credited"] == "yes"
    text += "." if credited else ". This accuracy cannot be credited to the epigenome."
    return Finding(f"{row['median_error']:.2g} {unit}", text, caution=not credited)


def _clocks(results: Results) -> list[Section]:
    if not results.has("pan/clocks/summary.tsv"):
        return []
    summary, predictions, transfer, scaling, rates = (
        _read(results, f"clocks/{name}")
        for name in ("summary", "predictions", "layer_transfer", "scaling", "scaling_rates")
    )
    settings = results.json("pan/clocks/settings.json")
    pan = predictions[(predictions["clock"] == "pan") & predictions["predicted_age"].notna()]
    headline = summary[summary["headline"] == "yes"]
    headline = headline.sort_values("clock", key=lambda names: names != "pan", kind="stable")
    figures = "n rho within_rho median_error new_study_error baseline_rho baseline_error credited"
    units = f" Errors are medians, in {summary['unit'].iloc[0]}." if len(summary) else ""
    cautions = [results.text("pan/clocks/untrained.txt")]
    if settings["unfitted"] and not cautions[0]:
        cautions.append(f"No gene passed selection for {listed(settings['unfitted'])}.")
    if unscored := headline["unscored"].sum():
        cautions.append(f"{counted(unscored, 'held-out age')} could not be given; see predictions.")
    blocks = [
        *(Text(caution, caution=True) for caution in cautions if caution),
        *_table(
            headline,
            f"clock species {figures}",
            f"Held-out accuracy.{units} The baseline knows only study and tissue. A clock is "
            "credited if it errs less than that, and follows age within studies.",
            folded=False,
        ),
        *_chart(
            clock_figure(pan[pan["scheme"] == "kfold"], summary, transfer, scaling),
            "The clocks, on donors that they were not trained on.",
            "pan_clocks",
        ),
        *_table(
            summary[summary["headline"] == "no"],
            f"clock species layer tissue {figures}",
            f"Accuracy by layer and tissue.{units}",
        ),
        *_table(
            transfer,
            "species layer n rho_full rho_omitted change_percent within_full within_omitted",
            "Each layer left out of training.",
        ),
        *_table(rates, "species layer rate within_rate slope", "Rho per tenfold more donors."),
        *_left_out(results, "clocks"),
    ]
    scored = headline[headline["clock"] == "pan"].dropna(subset="median_error")
    findings = [_accuracy_finding(row) for _, row in scored.iterrows()]
    blocks += _gaps(results, pan)
    return [Section("Pan-epigenetic clocks", blocks, findings, _clock_methods(settings, pan))]


def _gaps(results: Results, pan: pd.DataFrame) -> list[Block]:
    slopes, gaps, tests = (
        _read(results, f"clocks/{name}") for name in ("synchrony", "age_gaps", "interventions")
    )
    if slopes.empty and tests.empty:
        return []
    return [
        Heading("Synchrony and treatments"),
        Text(
            f"Age gaps move together in {_hits(slopes)} of {len(slopes)} pairs of layers, and "
            f"{_hits(tests)} of {len(tests)} comparisons show an effect of treatment."
        ),
        *_chart(
            synchrony_figure(slopes, gaps, tests, pan),
            "Age gaps, adjusted for age, study, tissue and fold, and treatment effects with 95% "
            "intervals. Stars and blue effects are significant after Holm's correction.",
            "pan_synchrony_and_treatments",
        ),
        *_table(
            slopes,
            "species layer_a layer_b donors slope lower upper p_holm unadjusted_slope",
            "Synchrony. The unadjusted slope includes every clock's shrinkage toward the mean.",
        ),
        *_table(
            tests,
            "experiment group study layer treated controls effect lower upper unit p_holm note",
            "Treatments.",
            folded=False,
        ),
    ]


def _clock_methods(settings: dict[str, Any], pan: pd.DataFrame) -> list[str]:
    methods = [
        f"XGBoost clocks (100 trees of depth 6, {settings['bins']} bins) of "
        f"{listed(settings['layers'])} predicted log-log relative age from genes with |rho| above "
        f"{settings['min_rho']:g} in every species, under the {settings['normalisation']} "
        "normalisation."
    ]
    if folds := pan["split"][pan["scheme"] == "kfold"].nunique():
        methods.append(
            f"Normalisation, selection and trees were fitted within each of {folds} donor-grouped "
            "folds."
        )
    if (pan["scheme"] == "experiment").any():
        methods.append(
            "Treated animals were never trained on; their predicted age was regressed on group, "
            "age and tissue in each study and layer, with Holm's correction."
        )
    return methods
