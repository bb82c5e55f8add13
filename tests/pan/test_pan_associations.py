from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from epiclock.errors import InputError
from epiclock.pan.analyses import analyse
from epiclock.pan.layers import REPRESSION
from epiclock.pan.settings import AssociationSettings, Inclusion
from epiclock.simulate.pan import PanDesign, simulate_pan
from epiclock.simulate.pan_files import planted_terms
from pan.cohorts import THREE_LAYERS, as_sheet

DESIGN = PanDesign(72, 60, 0, 800)


def analysed(design, terms=None, **settings):
    cohort = simulate_pan(design)
    names = cohort.matrix.annotation.genes["gene_name"].tolist()
    modules = {f"module {number}": names[number::10] for number in range(10)}
    library = {"terms": terms or planted_terms(cohort, np.random.default_rng(1)) | modules}
    chosen = AssociationSettings(**settings)
    return cohort.kinds, analyse(
        cohort.matrix, as_sheet(cohort.sheet), library, chosen, Inclusion()
    )


@pytest.fixture(scope="module")
def planted():
    return analysed(DESIGN, top=70, min_layers=4)


def test_shared_genes_overlap_beyond_the_right_expectation(planted):
    overlaps, rhos = planted[1]["overlaps"], planted[1]["correlations"]
    assert len(overlaps) == 21 + 10 + 5 and overlaps["significant"].all()
    row = overlaps.query("comparison == 'between species' and layer_a == 'DNAm'").iloc[0]
    human, mouse = (rhos[f"{name}_DNAm_rho"].abs().nlargest(70) for name in ("human", "mouse"))
    assert row["shared"] == len(human.index.intersection(mouse.index))
    assert row["expected"] == 70**2 / 800


def test_opposing_layers_are_recovered(planted):
    talk, rhos = planted[1]["crosstalk"].query("species == 'human'"), planted[1]["correlations"]
    alike = talk["layer_a"].map(REPRESSION) * talk["layer_b"].map(REPRESSION)
    assert len(talk) == 42 and (np.sign(talk["difference"]) == alike).all()
    assert talk["significant"][alike > 0].all() and talk["significant"][alike < 0].mean() > 0.3
    a, b = rhos["human_H3K27me3_rho"], rhos["human_DNAm_rho"].astype(float)
    rising, falling = b[a.nlargest(70).index], b[a.nsmallest(70).index]
    row = talk.query("layer_a == 'H3K27me3' and layer_b == 'DNAm'").iloc[0]
    assert row["difference"] == pytest.approx(rising.median() - falling.median(), abs=1e-6)
    assert row["p"] == pytest.approx(stats.mannwhitneyu(rising, falling).pvalue, rel=1e-6, abs=0)


def test_core_genes_and_directed_sets_are_the_planted_ones(planted):
    kinds, tables = planted
    core = tables["core_genes"].query("core and species == 'human'")["gene_id"]
    assert (kinds[core] != "").mean() > 0.8 and len(core) > 0.5 * (kinds != "").sum()
    for name, members in tables["set_genes"].groupby("set"):
        assert len(members) >= 10 and (kinds[members["gene_id"]] == name).mean() > 0.9
    terms = tables["enrichment"].query("significant")
    assert terms["term"].tolist() == ["planted repressed genes", "planted activated genes"]
    row, size = terms.iloc[0], (tables["set_genes"]["set"] == "repressed").sum()
    p = stats.hypergeom.sf(row["hits"] - 1, 800, row["size"], size)
    assert row["q"] == pytest.approx(p * 54, rel=1e-6, abs=0)


def test_genes_that_vary_together_but_not_with_age_give_nothing():
    _, tables = analysed(replace(DESIGN, ageing=0, modules=0.4, genes=2000))
    assert (tables["overlaps"]["p_bonferroni"] < 0.05).any() and len(tables["enrichment"])
    for name in ("overlaps", "crosstalk", "sets", "enrichment"):
        assert not tables[name]["significant"].any()
    assert not tables["core_genes"]["core"].any()


def test_without_ageing_the_counts_are_those_expected():
    _, tables = analysed(replace(DESIGN, ageing=0, layers=THREE_LAYERS, genes=6000))
    assert tables["overlaps"]["fold"].mean() == pytest.approx(1, abs=0.1)
    np.testing.assert_allclose(tables["sets"]["genes"], tables["sets"]["expected"], rtol=0.2)
    assert not tables["overlaps"]["significant"].any() and tables["enrichment"].empty


def test_a_library_of_other_genes_is_refused():
    with pytest.raises(InputError, match="lists genes such as TP53"):
        analysed(replace(DESIGN, genes=100), terms={"term": ["TP53"]})
