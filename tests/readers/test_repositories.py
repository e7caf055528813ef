"""GEO, cBioPortal, the Metabolomics Workbench, GCT and AnnData, where a file departs from the simplest form."""

import anndata
import numpy as np
import pytest
from mwtab.mwtab import MWTabFile
from readers import vendor_files as files

from panelwise import readers


def as_text(rows):
    return "".join("\t".join(row) + "\n" for row in rows)


SERIES = as_text(files.SERIES)
MWTAB = as_text(files.MWTAB)


@pytest.mark.parametrize(
    ("typed", "meant"),
    [("M\r", "M"), ("M\r\nX", "M X"), ("M\n\n", "M"), ("M 6'1\"", "M 6'1\""), ('"M" X', '"M" X'), ("M\tX", "M X")],
)
def test_what_was_typed_in_a_geo_cell_stays_in_it(typed, meant, read, save):
    series = save(SERIES.replace('"sex: M"\t""', f'"sex: {typed}"\t"arm: b"'))
    for data in (read(series), read(save("gene,GSM1,GSM2\nTP53,1,2\n"), samples=series)):
        assert data.samples[["sex", "arm"]].fillna("").to_numpy().tolist() == [[meant, ""], ["F", "b"]]


def test_a_line_break_in_a_series_matrix_that_a_spreadsheet_saved(read, save):
    text = SERIES.replace('"', "").replace("age: 50", '"age:\n50"')
    assert read(save(text)).samples.fillna(0)[["age", "sex"]].to_numpy().tolist() == [[50, "M"], [0, "F"]]


def test_a_stray_byte_in_free_text_does_no_harm(read, save):
    assert read(save(SERIES.encode().replace(b"A study", b"at -80\x81\x8e"))).n_samples == 2


def test_a_geo_key_is_one_column_in_any_case(read, save):
    assert list(read(save(SERIES.replace("sex: F", "Sex: F"))).samples["sex"]) == ["M", "F"]


def test_a_series_matrix_cut_in_its_labels_is_refused(refusal, save):
    cut = save(SERIES[: SERIES.index("sex: F") - 2])
    assert "cut off" in refusal(save("gene,GSM1,GSM2\nTP53,1,2\n"), samples=cut)


def test_probes_that_are_only_numbered_belong_to_their_platform(read, save):
    text = SERIES.replace(
        "!series_matrix_table_begin", '!Sample_platform_id\t"GPL7"\t"GPL7"\n!series_matrix_table_begin'
    )
    assert read(save(text)).assay == "GEO GPL7"
    assert read(save(text.replace("\n1\t", "\n1_at\t").replace("\n2\t", "\n2_at\t"))).assay is None


def test_cbioportal_files_are_found_by_their_meta_files(read, save):
    rows = [["ENTITY_STABLE_ID", "NAME", "SITE", "a-01", "b-01"], ["p1", "AKT1", 473, 1.5, 2], ["p2", "AKT2", 9, 3, 4]]
    matrix = save(rows, "my assay.txt")
    meta = "datatype: LOG2-VALUE\ndata_filename: my assay.txt\ngeneric_entity_meta_properties: NAME, SITE\n"
    save(meta, "assay_meta.txt", matrix)
    clinical = [["PATIENT_ID", "SAMPLE_ID", "ARM"], ["b", "b-01", "[Completed]"], ["a", "a-01", "7"]]
    save([*[["#a", "b", "c"]] * 4, *clinical], "bcr.txt", matrix)
    save("datatype: SAMPLE_ATTRIBUTES\ndata_filename: bcr.txt\n", "meta_bcr.txt", matrix)
    data = read(matrix)
    assert (data.values.tolist(), data.scale, data.subject) == ([[1.5, 3], [2, 4]], "log", "PATIENT_ID")
    np.testing.assert_array_equal(data.samples["ARM"], [7, np.nan])


@pytest.mark.parametrize(("other", "meant"), [("4", np.nan), ("-590", -666)])
def test_minus_666_in_a_gct_is_missing_unless_true_values_are_as_low(other, meant, read, save):
    data = read(save(as_text(files.GCT_3).replace("\t3\t4", f"\t-666\t{other}")))
    np.testing.assert_array_equal(data.values[0], [1.5, meant])


@pytest.mark.parametrize(("labels", "is_doubtful"), [("1 0", True), ("0 1", False), ("AML ALL", False)])
def test_a_cls_that_gsea_would_read_otherwise_is_pointed_out(labels, is_doubtful, read, save):
    data = read(save(files.GCT_2), samples=save(f"2 2 1\n# ALL AML\n{labels}\n"))
    assert any("GSEA" in note for note in data.notes) == is_doubtful


@pytest.mark.parametrize("factors", ["Disease:yes | Sex:M", "Disease:yes| Sex:M", "Dose:a|b | Sex:M; F"])
def test_mwtab_factors_agree_with_the_workbenchs_library(factors, read, save):
    text = MWTAB.replace("Disease:yes\tAge=50", f"{factors}\tKit=x;y; Lab=z")
    theirs = MWTabFile("study")
    theirs.read_from_str(text)
    sample = theirs["SUBJECT_SAMPLE_FACTORS"][0]
    assert read(save(text)).samples.loc["a"].dropna().to_dict() == sample["Factors"] | sample["Additional sample data"]


def test_the_analyses_of_one_mwtab_are_layers(read, refusal, save):
    second = MWTAB.replace("AN1", "AN2").replace("alanine\t1.5", "serine\t7")
    path = save(MWTAB + second)
    assert read(path).to_frame().loc["b"].to_dict() == {"alanine": 1.5, "AN1:glycine": 3, "serine": 7, "AN2:glycine": 3}
    assert list(read(save(files.MWTAB[9:10] + files.MWTAB[11:13]), samples=path).samples["Disease"]) == ["no", "yes"]
    apart = save(MWTAB + second.replace("\ta\t", "\tx\t").replace("\tb\t", "\ty\t").replace("\tp", "\tz"))
    assert "--quantity" in refusal(apart)
    assert list(read(apart, quantity="AN2").samples.index) == ["y", "x"]


def test_the_factors_row_serves_where_the_block_names_its_samples_otherwise(read, save):
    data = read(save(MWTAB.replace("Samples\tb\ta\tp", "Samples\tx\ty\tz")))
    assert data.samples["Disease"].to_dict() == {"x": "no", "y": "yes"}


def test_mwtab_units_can_say_that_the_values_are_logs(read, save):
    start = "MS_METABOLITE_DATA_START"
    assert read(save(MWTAB.replace(start, f"MS_METABOLITE_DATA:UNITS\tLog2 peak area\n{start}"))).scale == "log"


@pytest.mark.parametrize(
    ("values", "scale"), [([0, 0.69, 7.2], "log"), ([0, 3, 52749], "counts"), ([0, 2.5, 9000.5], None)]
)
def test_scanpys_mark_of_a_log_counts_only_if_the_values_agree(values, scale, read):
    assert read(anndata.AnnData(np.array([values, values], float), uns={"log1p": {"base": None}})).scale == scale


def test_an_anndata_without_x_gives_its_only_layer(read):
    data = read(anndata.AnnData(layers={"counts": np.array([[1, 2], [3, 4]])}, shape=(2, 2)))
    assert (data.values.tolist(), data.scale) == ([[1, 2], [3, 4]], "counts")


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("status (0: alive, 1: dead): yes", {"status (0: alive, 1: dead)": "yes"}),
        ("relapse [1: yes; 0: no]: yes; arm: b", {"relapse [1: yes; 0: no]": "yes", "arm": "b"}),
        ("Arm:b; Site:x", {"Arm": "b", "Site": "x"}),
        ("mutations: KRAS:G12D; TP53:R175H", {"mutations": "KRAS:G12D; TP53:R175H"}),
        ("grade: 1) low", {"grade": "1) low"}),
    ],
)
def test_a_characteristic_is_split_outside_its_brackets(typed, meant, read, save):
    samples = read(save(SERIES.replace("sex: M", typed))).samples
    assert samples.loc["GSM1", list(meant)].to_dict() == meant


def test_the_control_probes_of_any_array_are_left_out_unless_a_panel_needs_them(read, save):
    controls = ["(+)E1A_r60_a20", "(-)3xSLv1", "DarkCorner", "ERCC-00002_129", "NEG_A", "AFFX-BioB-5_at"]
    markers = ["(+)-catechin", "ERCC1", "DCP1A"]
    end = "!series_matrix_table_end"
    series = save(SERIES.replace(end, "".join(f'"{probe}"\t1\t2\n' for probe in controls + markers) + end))
    assert list(read(series).features.index) == ["1", "2", *markers]
    assert "DarkCorner" in readers.read(series, expected_features=["DarkCorner"]).features.index


def test_no_column_of_a_cbioportal_matrix_is_lost_unsaid(read, refusal, save):
    rows = [
        ["Hugo_Symbol", "Entrez_Gene_Id", "a-01", "b-01", "c-01", "d-01"],
        ["NA", 7157, 1.5, 2.5, 3.5, "failed"],
        ["EGFR", 1956, 4.5, 5.5, 6.5, "failed"],
    ]
    data = read(save(rows))
    assert (list(data.features.index), data.n_samples) == (["7157", "EGFR"], 3)
    assert "'d-01'" in data.notes[-1]
    assert "'1,25' at" in refusal(save([[str(cell).replace("failed", "1,25") for cell in row] for row in rows]))


@pytest.mark.parametrize("names", [["loc.start", "seg.mean"], ["Site1_Hugo_Symbol", "Site1_Position"]])
def test_lists_of_segments_and_variants_are_no_replicates(names, refusal, save):
    assert "genes by samples" in refusal(save([["ID", *names], ["a", 1, 2], ["a", 3, 4], ["b", 5, 6]]))


@pytest.mark.parametrize(
    "results",
    [
        [["a", "b"], ["m1", 1.5, 2], ["m2", "\\N", 4]],
        [["Samples", "a", "b"], ["Factors", "Arm:x", "Arm:y"], ["m1", 1.5, 2], ["m2", "", 4]],
        [["name", "m/z", "RT", "a", "b"], ["m1", 101.1, 0.5, 1.5, 2], ["m2", 202.2, 0.7, "", 4]],
    ],
)
@pytest.mark.parametrize("ids", [{"a": "a", "b": "b"}, {"a": "1", "b": "2"}])
def test_the_layouts_of_a_workbench_results_file(results, ids, read, save):
    results = [[ids.get(cell, cell) for cell in row] for row in results]
    factors = [["SUBJECT_SAMPLE_FACTORS", "-", ids[sample], f"Arm:{arm}"] for sample, arm in ("ax", "by")]
    mwtab = save([["#METABOLOMICS WORKBENCH"], *factors, ["MS:MS_RESULTS_FILE", "results.txt"]])
    save(results, "results.txt", mwtab)
    data = read(mwtab)
    np.testing.assert_array_equal(data.values, [[1.5, np.nan], [2, 4]])
    assert data.samples["Arm"].to_dict() == {ids["a"]: "x", ids["b"]: "y"}
