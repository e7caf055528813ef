import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.stats import fisher_exact

import panelwise as pw
from panelwise.analyses.common.enrichment import enrichment_table
from panelwise.analyses.common.identities import identities
from panelwise.analyses.common.record import Record
from panelwise.cli import main


def run(measured, panel, ranking=(), **annotations):
    """As much of a result as `compare` reads."""
    features = pd.DataFrame({"feature": measured} | annotations)
    rows = {
        name: features.set_index("feature").loc[list(own)].reset_index()
        for name, own in (("panel", panel), ("ranking", ranking))
    }
    summary = pw.load(Path(__file__).parents[1] / "product/format_1/discover").record.summary
    return pw.DiscoverResult(
        Record(summary, rows | {"features": features, "outcomes": pd.DataFrame({"sample_id": []})})
    )


def genes(start, stop):
    return [f"G{j}" for j in range(start, stop)]


def test_chance_counts_only_what_both_measured():
    first = run(genes(0, 100), ["G0", "G1", "G50", "G51", "G52", "G60"])
    second = run(genes(40, 200), ["G52", "G50", "G70", "G71", "G72", "G150"])
    result = pw.compare(first, second)
    (pair,) = result.overlaps
    assert result.shared == ["G50", "G52"]
    assert [pair[key] for key in ("both_measured", "first_markers", "second_markers", "shared")] == [60, 4, 5, 2]
    assert pair["expected"] == pytest.approx(4 * 5 / 60)
    assert pair["p_value"] == pytest.approx(fisher_exact([[2, 2], [3, 53]], "greater").pvalue)
    assert result.tables["markers"].set_index("marker").loc["G150", "not_measured_in"] == "run 1"


def test_platforms_meet_by_gene_symbol():
    aptamers = run(["1-1", "2-2", "3-3", "4-4"], ["1-1", "2-2", "3-3"], gene=["CGA|FSHB", "HLA-A", "HLA-A", "PZP"])
    plain = run(["fshb", "HLA.A", "PZP"], ["HLA.A", "fshb"])
    table = pw.compare({"serum": aptamers, "tissue": plain}).tables["markers"].set_index("marker")
    assert table["lists"].to_dict() == {"FSHB": 2, "HLA-A": 2, "CGA": 1}
    assert table.loc["HLA-A", ["rank in serum", "rank in tissue"]].tolist() == [2, 1]


@pytest.mark.parametrize(
    ("columns", "expected"),
    [
        ({"feature": ["CGA|FSHB"]}, ["CGA", "FSHB"]),
        ({"feature": ["TP53|7157"]}, ["TP53"]),
        ({"feature": ["TP53 (2)"]}, ["TP53"]),
        ({"feature": ["SM 18:1;O2/16:0"]}, ["SM 18:1;O2/16:0"]),
        ({"feature": ["1,6-anhydroglucose"]}, ["1,6-anhydroglucose"]),
        ({"feature": ["HMDB0000122"], "name": ["glucose"]}, ["glucose"]),
        ({"feature": ["EGFR"], "name": ["a receptor"]}, ["EGFR"]),
        ({"feature": ["1_at"], "gene": ["---"]}, ["1_at"]),
    ],
)
def test_what_a_feature_is_matched_by(columns, expected):
    assert list(identities(pd.DataFrame(columns))[0].values()) == expected


def test_over_rankings():
    both = run(genes(0, 50), ["G0"], genes(0, 9)), run(genes(0, 60), ["G8"], ["G8", "G7", "G20"])
    assert pw.compare(*both).verdict == "No marker is in more than one list."
    assert set(pw.compare(*both, over="ranking").shared) == {"G7", "G8"}


def test_strata_are_lists_and_an_unsupported_run_is_called_out(runs):
    result = pw.compare({"by sex": runs["stratified"], "noise": runs["noise"]})
    assert list(result.tables["lists"]["list"]) == ["by sex: F", "by sex: M", "by sex: pooled", "noise"]
    assert "'noise' found no signal" in result.warnings[0]
    untested = result.tables["overlaps"].set_index(["first", "second"])["why_untested"]
    assert untested["by sex: F", "by sex: M"] == ""
    assert "20 sample ids in common" in untested["by sex: F", "by sex: pooled"]


def test_two_plain_lists_are_not_tested():
    result = pw.compare(["A", "B"], ["b", "C"])
    assert result.shared == ["B"] and result.overlaps[0]["p_value"] is None


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("study.txt", "# from table 2\ng0\n\n1,6-anhydroglucose\n"),
        ("study.csv", '\ufeffrank,Gene symbol\r\n1,g0\r\n2,"1,6-anhydroglucose"\r\n'),
    ],
)
def test_command_with_a_plain_list(runs, tmp_path, capsys, name, content):
    (tmp_path / name).write_text(content, encoding="utf-8")
    main(["compare", str(runs.folder("binary")), str(tmp_path / name), "--out", str(tmp_path / "out")])
    summary = json.loads((tmp_path / "out/result.json").read_text(encoding="utf-8"))
    assert summary["shared"] == ["G0"] and summary["overlaps"][0]["both_measured"] == 40
    assert "no run measured '1,6-anhydroglucose'" in capsys.readouterr().out
    assert (tmp_path / "out/figures/venn.pdf").exists()


def test_refusals(runs, tmp_path):
    folder = runs.folder("binary")
    (tmp_path / "empty.txt").write_text("gene\n")
    for others, options, message in [
        ([], {}, "2 to 12"),
        ([tmp_path / "absent"], {}, "There is no"),
        ([tmp_path / "empty.txt"], {}, "holds no names"),
        ([runs["validation"]], {}, "selected no markers"),
        ([folder / "panel.json"], {}, "selected no markers"),
        ([3], {}, "compare takes results"),
        ([["G0"]], {"over": "all"}, "--over"),
        ([["G0"]], {"out": folder, "overwrite": True}, "replace the input"),
    ]:
        with pytest.raises(pw.InputError, match=message):
            pw.compare(folder, *others, **options)


@pytest.fixture
def analyse(quick):
    options = quick | {"permutations": 0, "models": "LR", "min_features": 4, "max_features": 4}
    return lambda X, y, **more: pw.discover(X, y, **options | more)


def renamed(cohort, pattern):
    return [each.rename(index=lambda name: pattern.format(int(name[1:]))) for each in cohort]


def as_format_1(result):
    tables = {name: table for name, table in result.tables.items() if name not in ("correlated", "fingerprints")}
    return pw.Result(replace(result.record, tables=tables))


@pytest.mark.parametrize("saved_as", [lambda result: result, as_format_1], ids=["now", "format 1"])
def test_shared_samples_are_told_by_values_and_not_by_ids(analyse, make_cohort, saved_as):
    X, y = make_cohort()
    first = saved_as(analyse(X, y))
    half_new = [pd.concat([old[:30], new[30:]]) for old, new in zip((X, y), make_cohort(seed=1), strict=True)]
    result = pw.compare(first, saved_as(analyse(*renamed(half_new, "other {}"))))
    assert result.overlaps[0]["p_value"] is None
    assert "30 samples have the same values" in result.verdict
    assert "same luck" in result.warnings[0]
    numbered_alike = pw.compare(first, saved_as(analyse(*make_cohort(seed=1))))
    assert numbered_alike.overlaps[0]["p_value"] < 0.05
    assert numbered_alike.warnings == []


def test_other_samples_of_the_same_patients_get_no_p_value(analyse, make_cohort):
    X, y = make_cohort()
    visits = []
    for visit in "ab":
        noise = np.random.default_rng(ord(visit)).normal(0, 0.7, X.shape)
        own_X, own_y = renamed((X + noise, y), visit + "{}")
        visits.append(analyse(own_X, own_y, groups=pd.Series(X.index, own_X.index, name="patient")))
    (pair,) = pw.compare(*visits).overlaps
    assert pair["p_value"] is None
    assert "60 patient ids in common" in pair["why_untested"]


def test_where_values_cannot_be_compared_ids_and_classes_decide(analyse, make_cohort):
    def reason(pattern, classes):
        X, y = make_cohort(seed=1)
        probes = X.add_suffix("|7157")  # the same genes on another platform
        runs = [analyse(*renamed(cohort, pattern)) for cohort in (make_cohort(), (probes, y.map(classes)))]
        return pw.compare(*runs).overlaps[0]["why_untested"]

    same, swapped = {"ill": "ill", "well": "well"}, {"ill": "well", "well": "ill"}
    assert "if these are different people" in reason("S{}", same)
    assert reason("S{}", swapped) == ""
    assert "60 sample ids in common" in reason("TCGA-02-{:04}", swapped)


def test_a_complex_is_one_finding():
    measured = ["A|B|C", *genes(0, 97)]
    (pair,) = pw.compare(run(measured, ["A|B|C", "G1"]), run(measured, ["A|B|C", "G2"])).overlaps
    assert (pair["shared"], pair["separate_findings"]) == (3, 1)
    # Both runs choose the same one of 98 features about 4 times in 100.
    assert pair["p_value"] > 0.04


def test_markers_that_move_together_are_one_finding(analyse, make_cohort):
    def pair_of_runs(common_noise):
        for seed in (1, 2):
            X, y = make_cohort(n=200, seed=seed)
            X.iloc[:, :4] += common_noise * np.random.default_rng(seed + 10).normal(size=(200, 1))
            yield analyse(*renamed((X, y), f"cohort {seed} {{}}"))

    (apart,) = pw.compare(*pair_of_runs(0)).overlaps
    assert (apart["shared"], apart["separate_findings"]) == (4, 4)
    assert apart["p_value"] == pytest.approx(fisher_exact([[4, 0], [0, 36]], "greater").pvalue)
    runs = list(pair_of_runs(1))
    for saved in (runs, map(as_format_1, runs)):
        (together,) = pw.compare(*saved).overlaps
        assert (together["shared"], together["separate_findings"]) == (4, 1)
        assert together["p_value"] > 0.05
    assert pw.compare(*runs, over="ranking").overlaps[0]["p_value"] is not None
    (earlier,) = pw.compare(*map(as_format_1, runs), over="ranking").overlaps
    assert earlier["p_value"] is None
    assert "--over panel" in earlier["why_untested"]


ASSAYS = {"name": ["TF", "RAGE", "IL12A_IL12B", "LEP"], "uniprot": ["P13726", "Q15109", "P29459_P29460", "P41159"]}
APTAMERS = {
    "gene": ["TF", "AGER", "IL12B", "LEP"],
    "name": ["Serotransferrin", "A receptor", "An interleukin", "Leptin"],
    "uniprot": ["P02787", "Q15109", "P29460", ""],
}


def whole_run(ids, **annotations):
    return run(ids, ids, **annotations)


@pytest.mark.parametrize("genes", [ASSAYS["name"], ["", "", "", "LEP"], ["F3", "AGER", "IL12A;IL12B", "LEP"]])
@pytest.mark.parametrize("step", [1, -1])
def test_uniprot_ids_come_before_names(genes, step):
    olink = whole_run(["OID1", "OID2", "OID3", "OID4"], gene=genes, **ASSAYS)
    somascan = whole_run(["1-1", "2-2", "3-3", "4-4"], **APTAMERS)
    assert set(pw.compare(*[olink, somascan][::step]).shared) == {"AGER", "IL12B", "LEP"}


def test_bare_ids_synonyms_and_assay_names_meet_their_genes():
    proteins = whole_run(["a", "b", "c"], gene=["SEPT9", "CALM1", "CALM2"], uniprot=["Q9UHD8", "P0DP23", "P0DP23"])
    assert pw.compare(proteins, whole_run(["sp|Q9UHD8-2|SEPT9_HUMAN"])).shared == ["SEPT9"]
    assert pw.compare(proteins, whole_run(["x"], gene=["SEPTIN9"], uniprot=["Q9UHD8"])).shared == ["SEPT9"]
    assert set(pw.compare(proteins, ["CALM2", "Q9UHD8"]).shared) == {"CALM2", "SEPT9"}
    assert pw.compare(whole_run(["ENSG00000141510.7"], gene=["TP53"]), whole_run(["ENSG00000141510"])).shared == [
        "TP53"
    ]
    olink = whole_run(["OID2"], gene=["AGER"], name=["RAGE"], uniprot=["Q15109"])
    assert pw.compare(olink, ["RAGE"]).shared == ["AGER"]


def test_gene_sets_take_no_assay_name_for_a_gene():
    olink = whole_run(["OID1", "OID2", "OID3", "OID4"], gene=["", "AGER", "IL12A;IL12B", "LEP"], **ASSAYS)
    sets = {"by symbol": ["TF", "AGER", "LEP"], "by id": ["P13726", "Q15109", "P41159"]}
    table = enrichment_table(olink.record, sets).query("tested == 'panel'")
    assert dict(zip(table["gene_set"], table["found"], strict=True)) == {"by symbol": 2, "by id": 3}
